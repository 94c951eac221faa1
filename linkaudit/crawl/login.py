"""Noticing that the login has stopped working, by requesting pages again that worked with it."""

from __future__ import annotations

import time
from collections.abc import Callable

from linkaudit.checks import login
from linkaudit.checks.summary import Stop
from linkaudit.checks.unsafe import has_sign_out_link
from linkaudit.core import urls
from linkaudit.core.errors import Exit
from linkaudit.core.models import Document, FetchResult, Need, Reason, Trouble, Verdict
from linkaudit.crawl import parsing
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.crawl.job import Fetch
from linkaudit.crawl.redaction import Redactor
from linkaudit.crawl.tasks import Tasks
from linkaudit.store import Store
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

_LOGIN_EXPIRED = Trouble(Verdict.UNVERIFIED, Reason.LOGIN, "the login stopped working")
_NEEDS_LOGIN = Trouble(Verdict.SKIPPED, Reason.UNSAFE, "may change something, and can't be checked without the login")
_DENIED = (401, 403, 404)  # many applications answer 404 for what a visitor may not see


def _has_sign_out_link(document: Document | None) -> bool:
    return document is not None and has_sign_out_link(document.links)


def _is_denied(result: FetchResult, document: Document | None) -> bool:
    is_form = document is not None and document.features is not None and login.is_login_wall(document.features)
    return result.status in _DENIED or is_form


class LoginMonitor:
    def __init__(
        self,
        store: Store,
        internal: InternalRequests,
        tasks: Tasks,
        redactor: Redactor,
        may_request: Callable[[str], bool],
        halt: Callable[[Stop], None],
    ) -> None:
        self._store = store
        self._internal = internal
        self._tasks = tasks
        self._redactor = redactor
        self._halt = halt
        self._may_request = may_request
        self._confirmed_at = time.time()
        self._signed_in_page: str | None = None  # the first that had a sign-out link
        self._is_signed_in_now = False
        self._last_page: str | None = None
        self._denied: list[str] = []  # since the last check
        self._denials = 0
        self._checked_anonymous = False

    def note(self, fetch: Fetch, document: Document | None) -> None:
        """For each response to a request that carried the login."""
        result = fetch.result
        if _is_denied(result, document) or (result.location and not urls.is_same_path(fetch.url, result.location)):
            self._denied = [*self._denied[:1], fetch.url]
            self._denials += 1
            if self._denials.bit_count() == 1:  # at the 1st, 2nd, 4th and so on, and once more at the end
                self._start_check()
        elif fetch.was_read:
            self._last_page = fetch.url
            self._is_signed_in_now = _has_sign_out_link(document)
            if self._is_signed_in_now:
                self._signed_in_page = self._signed_in_page or fetch.url

    def on_idle(self) -> None:
        if self._denied or (self._signed_in_page and not self._is_signed_in_now):
            self._is_signed_in_now = True
            self._start_check()
        elif not self._checked_anonymous:
            self._checked_anonymous = True
            self._tasks.start(self._check_anonymous_404s())

    def _start_check(self) -> None:
        # The pages beside one that was denied are the likeliest to need the login too.
        nearby = [page for url in self._denied for page in self._store.documents.pages_beside(url)]
        pages = dict.fromkeys(filter(None, [self._signed_in_page, *nearby, self._last_page]))
        self._denied = []
        self._tasks.start(self._check(list(pages)))

    async def _check(self, pages: list[str]) -> None:
        started = time.time()
        for url in pages:
            fetch, response = await self._internal.follow(url, Need.CRAWL | Need.VISIT, self._may_request)
            result = fetch.result
            if result.trouble or (result.status or 0) >= 500:
                continue  # that says nothing about the login
            document = fetch.document or (parsing.read(fetch, response.body, True) if fetch.wants_body else None)
            if document:
                self._redactor.document(document, url)
            is_signed_out = url == self._signed_in_page and not _has_sign_out_link(document)
            end = result.location or fetch.url
            is_sent_away = end != url and (
                result.location or login.is_login_address(end) or urls.is_home(end) > urls.is_home(url)
            )
            if is_sent_away or is_signed_out or (_is_denied(result, document) and not self._was_a_form(url)):
                self._expire(url)
                return
        if self._signed_in_page:
            self._confirmed_at = max(self._confirmed_at, started)

    def _was_a_form(self, url: str) -> bool:
        target = self._store.targets.find(url)
        features = target and self._store.documents.features(target.id)
        return bool(features and login.is_login_wall(features))

    def _expire(self, url: str) -> None:
        targets = self._store.targets
        since = float(self._store.state.get(LOGIN_EXPIRED_SINCE) or self._confirmed_at)
        self._store.state.set(LOGIN_EXPIRED_SINCE, str(since))
        for target in targets.answered_since(since):
            if target.result and target.result.status in _DENIED and urls.host_of(target.url) == urls.host_of(url):
                target.result.trouble = _LOGIN_EXPIRED
                targets.record(target.id, target.result)
        why = f"the login stopped working: {url} worked earlier in the audit, and is no longer served as it was"
        self._halt(Stop(f"{why}; log in again and pass the new header", Exit.FAILED))

    async def _check_anonymous_404s(self) -> None:
        """Without the login, a 404 counts only if the page that holds the link is not a 404 as well."""
        targets = self._store.targets
        missing = {target.id: target for target in targets.missing_without_login()}
        sources = [(url, ids) for _, url, _, refs in self._store.documents.sources() if (ids := missing.keys() & refs)]
        for source, ids in sources:
            if source.startswith(urls.WEB) and (ids := ids & missing.keys()):
                control, _ = await self._internal.ask(source, Need.AFTER_ANONYMOUS)
                for target in map(missing.pop, ids):
                    if target.result and control.result.status == target.result.status:
                        target.result.trouble = _NEEDS_LOGIN
                        targets.record(target.id, target.result)
