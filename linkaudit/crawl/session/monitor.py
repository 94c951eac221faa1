"""Noticing that a login has expired, logging in again, and finding out if the site hides pages behind a 404."""

import asyncio
import time
from collections import defaultdict

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Failure, FailureCode, FetchResult, Target
from linkaudit.core.urls.patterns import Pattern, pattern_of
from linkaudit.crawl.internal_requests import Reply
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.session.form_login import FormLogin
from linkaudit.detect import login
from linkaudit.detect.actions import NEEDS_LOGIN, is_signed_in
from linkaudit.results.summary.model import Stop
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

_LOGIN_EXPIRED = Failure(FailureCode.LOGIN_EXPIRED, "the login stopped working")
_PAGES_PER_CHECK = 10  # with a form, among those that don't show the login themselves
_MAX_LOGINS_WITHOUT_PROGRESS = 2
_DENIED = (401, 403, 404)  # many applications return 404 for what a visitor may not see


def _is_denied(result: FetchResult) -> bool:
    return result.status in _DENIED or login.is_login_wall(result.features)


class LoginMonitor(CrawlPart):
    def _set_up(self) -> None:
        self._form = FormLogin(self.crawl) if self.options.login else None
        self._confirmed_at = time.time()
        self._signed_in_page: str | None = None  # the first that had a sign-out link, or the text of success
        self._has_text_only = False
        self._landing_page: str | None = None  # where the login form led
        self._last_page: str | None = None  # that may be requested again
        self._titles = defaultdict[Pattern, set[str]](set)  # up to two for each
        self._may_be_signed_out = False  # by the last page
        self._pages_without_sign_out = 0
        self._denied: list[str] = []  # the first and the last since the last check
        self._denials = 0
        self._checked_anonymous = False
        # For logging in again:
        self._lock = asyncio.Lock()
        self._logins_without_progress = 0
        # Results that may have come after it expired, by target id: when each arrived, and its status.
        self._unconfirmed: dict[int, tuple[float, int | None]] = {}
        self._repeated: set[int] = set()

    async def log_in(self) -> None:
        assert self._form is not None
        landing = await self._form.log_in()
        result = landing.result
        if result.document and result.succeeded and landing.job.body is None:
            self._landing_page = url = landing.job.url
            self.crawl.redactor.document(result.document, url)
            # The text of success shows the login only if the page has it every time.
            if not is_signed_in(result) and self._form.shows_success(landing):
                self._has_text_only = self._form.shows_success(await self.crawl.internal.get(url, Need.BODY))
            self._signed_in_page = url if self._has_text_only or is_signed_in(result) else None

    async def renew(self, since: float | None = None, denies_with_404: bool = True) -> bool:
        """Log in again, unless that has happened `since`. False if there is no form, or it has stopped helping."""
        if self._form is None:
            return False
        since = since or time.monotonic()
        async with self._lock:
            if self._form.finished_at >= since:
                return True
            # A 404 that came again after a new login is real, unless the site denies with that status.
            real = () if denies_with_404 else self._repeated
            again = [id_ for id_, (_, status) in self._unconfirmed.items() if not (status == 404 and id_ in real)]
            has_progress = len(again) < len(self._unconfirmed)
            self._logins_without_progress = 1 if has_progress else self._logins_without_progress + 1
            if self._logins_without_progress > _MAX_LOGINS_WITHOUT_PROGRESS:
                return False
            self._unconfirmed = {}
            with self.crawl.hosts.pausing(self.crawl.hosts.site):
                await self._form.log_in()
            self._repeated.update(again)
            self.crawl.frontier.refetch([*again, *self._unconfirmed])
            self._unconfirmed = {}
            return True

    def _confirm(self, sent_at: float) -> None:
        """A request that was sent then still had the login."""
        before = len(self._unconfirmed)
        self._unconfirmed = {id_: entry for id_, entry in self._unconfirmed.items() if entry[0] > sent_at}
        if len(self._unconfirmed) < before:
            self._logins_without_progress = 0

    def note(self, target: Target, result: FetchResult, was_read: bool) -> None:
        """For each response to a request that carried the login."""
        url, has_sign_out = target.url, was_read and is_signed_in(result)
        is_denied = _is_denied(result) or (result.location and not urls.is_same_path(url, result.location))
        may_be_signed_out = was_read and self._signed_in_page is not None and not has_sign_out
        if self._form and (is_denied or may_be_signed_out):
            if result.sent_at < self._form.finished_at:  # it was under way while we logged in again
                self.crawl.frontier.refetch([target.id])
                return
            self._unconfirmed[target.id] = (time.monotonic(), result.status)
        elif was_read:
            self._logins_without_progress = 0
            if has_sign_out:
                self._confirm(result.sent_at)
        if is_denied:
            self._denied = [*self._denied[:1], url]
            self._denials += 1
            if self._denials.bit_count() == 1:  # at the 1st, 2nd, 4th and so on, and once more at the end
                self._start_check()
        elif was_read:
            if (pattern := pattern_of(url)) and result.features and len(self._titles[pattern]) < 2:
                self._titles[pattern].add(f"{result.features.title} {result.features.heading}")
            self._last_page = url if target.need & Need.START_URL or self._is_repeatable(url) else self._last_page
            self._may_be_signed_out = may_be_signed_out
            self._pages_without_sign_out += self._may_be_signed_out
            if has_sign_out:
                self._signed_in_page = self._signed_in_page or url
            elif self._form and may_be_signed_out and self._pages_without_sign_out % _PAGES_PER_CHECK == 0:
                self._start_check()

    def on_idle(self) -> None:
        if not self.credentials:
            return
        if self._denied or self._may_be_signed_out:
            self._may_be_signed_out = False
            self._start_check()
        elif not self._checked_anonymous:
            self._checked_anonymous = True
            self.crawl.tasks.start(self._check_anonymous_404s())

    def _is_repeatable(self, url: str) -> bool:
        """A URL with an id or a query may have acted unnoticed, unless pages like it have titles of their own."""
        return (pattern := pattern_of(url)) is None or len(self._titles[pattern]) > 1

    def _start_check(self) -> None:
        # The pages beside one that was denied are the likeliest to need the login too.
        nearby = [page for url in self._denied for page in self.store.documents.pages_beside(url)]
        pages = dict.fromkeys(filter(None, [self._landing_page, *filter(self._is_repeatable, nearby), self._last_page]))
        self._denied = []
        self.crawl.tasks.start(self._check([self._signed_in_page] if self._signed_in_page else list(pages)))

    async def _check(self, pages: list[str]) -> None:
        started, sent_at = time.time(), time.monotonic()
        for url in pages:
            # Like the start URL, it has the login whatever its address looks like.
            reply = await self.crawl.internal.follow(url, Need.CRAWL | Markup.VISIT | Need.START_URL)
            if reply.result.failure or (reply.result.status or 0) >= 500:
                return  # that says nothing about the login
            if self._is_signed_out(url, reply):
                if await self.renew(sent_at, denies_with_404=reply.result.status == 404):
                    self._denials, self._confirmed_at = 0, time.time()
                else:
                    self._expire(url)
                return
            if url == self._signed_in_page:
                self._confirmed_at = max(self._confirmed_at, started)
                self._confirm(sent_at)

    def _is_signed_out(self, url: str, reply: Reply) -> bool:
        result, end = reply.result, reply.job.url
        if result.location or (end != url and (login.is_login_address(end) or urls.is_home(end) > urls.is_home(url))):
            return True
        if result.document:
            self.crawl.redactor.document(result.document, url)
        shows_login = self._form.shows_success(reply) if self._form and self._has_text_only else is_signed_in(result)
        is_denied = _is_denied(result) and not login.is_login_wall(self.store.features_at(url))
        return is_denied or (url == self._signed_in_page and not shows_login)

    def _expire(self, url: str) -> None:
        self.store.state.set(LOGIN_EXPIRED_SINCE, str(self._confirmed_at))
        for target in self.targets.received_since(self._confirmed_at):
            if target.result and target.result.status in _DENIED and urls.host_of(target.url) == urls.host_of(url):
                self.crawl.frontier.set_result(target, target.result._replace(failure=_LOGIN_EXPIRED))
        page = self.crawl.redactor.url(url)
        why = f"the login stopped working: {page} is no longer served as it was earlier in the audit"
        advice = "Logging in again did not help" if self._form else "Log in again, and pass the new cookies or header"
        self.crawl.stop(Stop(f"{why}. {advice}"))

    async def _check_anonymous_404s(self) -> None:
        """Without the login, a 404 counts only if the page that holds the link is not a 404 as well."""
        missing = {target.id: target for target in self.targets.missing_without_login()}
        sources = self.store.documents.sources() if missing else ()
        for source, ids in [(url, missing.keys() & refs) for _, url, _, refs in sources if url.startswith(urls.WEB)]:
            if targets := [missing.pop(id_) for id_ in ids & missing.keys()]:
                control = await self.crawl.internal.get(source, Need.AFTER_ANONYMOUS)
                for target in targets:
                    if target.result and control.result.status == target.result.status:
                        self.crawl.frontier.set_result(target, target.result._replace(failure=NEEDS_LOGIN))
