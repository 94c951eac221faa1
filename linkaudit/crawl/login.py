"""Control requests for an audit with a login: has it expired, and does the site hide pages behind a 404?"""

import time
from collections.abc import Callable

from linkaudit.checks import login
from linkaudit.checks.summary import Stop
from linkaudit.checks.unsafe import NEEDS_LOGIN, has_sign_out_link
from linkaudit.core import urls
from linkaudit.core.errors import Exit
from linkaudit.core.models import Failure, FailureCode, FetchResult, Need
from linkaudit.crawl.frontier import Frontier
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.crawl.redaction import Redactor
from linkaudit.crawl.tasks import Tasks
from linkaudit.store import Store
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

_LOGIN_EXPIRED = Failure(FailureCode.LOGIN_EXPIRED, "the login stopped working")
_DENIED = (401, 403, 404)  # many applications return 404 for what a visitor may not see


def _is_signed_in(result: FetchResult) -> bool:
    return result.document is not None and has_sign_out_link(result.document.links)


def _is_denied(result: FetchResult) -> bool:
    features = result.document.features if result.document else None
    return result.status in _DENIED or (features is not None and login.is_login_wall(features))


class LoginMonitor:
    def __init__(
        self,
        store: Store,
        frontier: Frontier,
        internal: InternalRequests,
        tasks: Tasks,
        redactor: Redactor,
        stop: Callable[[Stop], None],
    ) -> None:
        self._store = store
        self._frontier = frontier
        self._internal = internal
        self._tasks = tasks
        self._redactor = redactor
        self._stop = stop
        self._confirmed_at = time.time()
        self._signed_in_page: str | None = None  # the first that had a sign-out link
        self._last_page: str | None = None
        self._last_was_signed_in = False
        self._denied: list[str] = []  # the first and the last since the last check
        self._denials = 0
        self._checked_anonymous = False

    def note(self, url: str, result: FetchResult, was_read: bool) -> None:
        """For each response to a request that carried the login."""
        if _is_denied(result) or (result.location and not urls.is_same_path(url, result.location)):
            self._denied = [*self._denied[:1], url]
            self._denials += 1
            if self._denials.bit_count() == 1:  # at the 1st, 2nd, 4th and so on, and once more at the end
                self._start_check()
        elif was_read:
            self._last_page, self._last_was_signed_in = url, _is_signed_in(result)
            if self._last_was_signed_in:
                self._signed_in_page = self._signed_in_page or url

    def on_idle(self) -> None:
        if self._denied or (self._signed_in_page and not self._last_was_signed_in):
            self._last_was_signed_in = True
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
            reply = await self._internal.follow(url, Need.CRAWL | Need.VISIT)
            result = reply.parsed(with_links=True)
            if result.failure or (result.status or 0) >= 500:
                return  # that says nothing about the login
            if result.document:
                self._redactor.document(result.document, url)
            end = reply.job.url
            is_redirected_away = result.location or (
                end != url and (login.is_login_address(end) or urls.is_home(end) > urls.is_home(url))
            )
            is_signed_out = url == self._signed_in_page and not _is_signed_in(result)
            if is_redirected_away or is_signed_out or (_is_denied(result) and not self._was_a_login_form(url)):
                self._expire(url)
                return
        if self._signed_in_page:
            self._confirmed_at = max(self._confirmed_at, started)

    def _was_a_login_form(self, url: str) -> bool:
        target = self._store.targets.find(url)
        features = target and self._store.documents.features(target.id)
        return bool(features and login.is_login_wall(features))

    def _expire(self, url: str) -> None:
        self._store.state.set(LOGIN_EXPIRED_SINCE, str(self._confirmed_at))
        for target in self._store.targets.answered_since(self._confirmed_at):
            if target.result and target.result.status in _DENIED and urls.host_of(target.url) == urls.host_of(url):
                self._frontier.set_result(target, target.result._replace(failure=_LOGIN_EXPIRED))
        why = f"the login stopped working: {url} is no longer served as it was earlier in the audit"
        self._stop(Stop(f"{why}. Log in again, and pass the new header", Exit.FAILED))

    async def _check_anonymous_404s(self) -> None:
        """Without the login, a 404 counts only if the page that holds the link is not a 404 as well."""
        missing = {target.id: target for target in self._store.targets.missing_without_login()}
        sources = self._store.documents.sources() if missing else ()
        for source, ids in [(url, missing.keys() & refs) for _, url, _, refs in sources if url.startswith(urls.WEB)]:
            if targets := [missing.pop(id_) for id_ in ids & missing.keys()]:
                control = await self._internal.get(source, Need.AFTER_ANONYMOUS)
                for target in targets:
                    if target.result and control.result.status == target.result.status:
                        self._frontier.set_result(target, target.result._replace(failure=NEEDS_LOGIN))
