"""Keeping a form's login alive: logging in again when it expires, and repeating the requests that may have failed."""

import asyncio
import time

from linkaudit.core.flags import Need
from linkaudit.core.models import FetchResult, Target
from linkaudit.crawl.hosts.limiter import HostLimiter
from linkaudit.crawl.internal_requests import InternalRequests, Reply
from linkaudit.crawl.queue.frontier import Frontier
from linkaudit.crawl.session.form_login import FormLogin

_MAX_LOGINS_WITHOUT_PROGRESS = 2


class Session:
    def __init__(self, form: FormLogin, frontier: Frontier, internal: InternalRequests, hosts: HostLimiter) -> None:
        self._form = form
        self._frontier = frontier
        self._internal = internal
        self._hosts = hosts
        self.log_in, self.shows_success = form.log_in, form.shows_success
        self._lock = asyncio.Lock()
        self._logins_without_progress = 0
        # Results that may have come after it expired, by target id: when each arrived, and its status.
        self._unconfirmed: dict[int, tuple[float, int | None]] = {}
        self._repeated: set[int] = set()

    async def keeps_success_text(self, landing: Reply) -> bool:
        """True if the page after the login has that text every time, so that it shows the login."""
        return self.shows_success(landing) and self.shows_success(await self._internal.get(landing.job.url, Need.BODY))

    def note_denial(self, target: Target, result: FetchResult) -> bool:
        """False if it is repeated at once, as it was under way while we logged in again."""
        if result.sent_at < self._form.finished_at:
            self._frontier.refetch([target.id])
            return False
        self._unconfirmed[target.id] = (time.monotonic(), result.status)
        return True

    def note_progress(self) -> None:
        self._logins_without_progress = 0

    def confirm(self, sent_at: float) -> None:
        """A request that was sent then still had the login."""
        before = len(self._unconfirmed)
        self._unconfirmed = {id_: entry for id_, entry in self._unconfirmed.items() if entry[0] > sent_at}
        if len(self._unconfirmed) < before:
            self.note_progress()

    async def renew(self, since: float | None = None, denies_with_404: bool = True) -> bool:
        """Log in again, unless that has happened `since`. False if that has stopped helping."""
        since = since or time.monotonic()
        async with self._lock:
            if self._form.finished_at >= since:
                return True
            # A 404 that came again after a new login is real, unless the site denies with that status.
            again = [
                id_
                for id_, (_, status) in self._unconfirmed.items()
                if denies_with_404 or status != 404 or id_ not in self._repeated
            ]
            has_progress = len(again) < len(self._unconfirmed)
            self._logins_without_progress = 1 if has_progress else self._logins_without_progress + 1
            if self._logins_without_progress > _MAX_LOGINS_WITHOUT_PROGRESS:
                return False
            self._unconfirmed = {}
            with self._hosts.pausing(self._hosts.site):
                await self.log_in()
            self._repeated.update(again)
            self._frontier.refetch([*again, *self._unconfirmed])
            self._unconfirmed = {}
            return True
