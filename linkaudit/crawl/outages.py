"""Before a link of the site is blamed, a page that worked is asked for again."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from linkaudit.checks.login import is_login_address
from linkaudit.core.models import FetchResult, Need, Reason, Target, Trouble, Verdict
from linkaudit.crawl.frontier import Frontier
from linkaudit.crawl.hosts import Host
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.crawl.job import Fetch
from linkaudit.crawl.tasks import Tasks

SITE_FAILING = Trouble(Verdict.UNVERIFIED, Reason.UNREACHABLE, "the site was failing for pages that had worked, too")
_WAITS = (1, 2, 4)  # in units of back-off, before each further try of a page that worked
_MOST_ROUNDS = 2
_GATHERING_STEPS = 20
_FIRST_STREAK = 10  # a 404 is doubted only in a run of them
_NOT_THE_SERVERS_DOING = (
    Reason.UNREADABLE,
    Reason.NEEDS_SCRIPT,
    Reason.FORBIDDEN,
    Reason.BAD_REDIRECT,
    Reason.LOCAL_ADDRESS,
)
_OWN_EXPLANATION = (Reason.BLOCKED, Reason.RATE_LIMITED)


def _could_be_the_whole_site(result: FetchResult) -> bool:
    if result.trouble:
        return result.trouble.verdict != Verdict.SKIPPED and result.trouble.reason not in _NOT_THE_SERVERS_DOING
    if result.location:
        return is_login_address(result.location)
    return result.status is not None and (result.status >= 500 or result.status in (401, 403, 405, 429))


class Health:
    def __init__(
        self,
        host: Host,
        frontier: Frontier,
        internal: InternalRequests,
        tasks: Tasks,
        record: Callable[[Fetch], None],
        backoff: float,
    ) -> None:
        self._host = host
        self._frontier = frontier
        self._internal = internal
        self._tasks = tasks
        self._record = record
        self._backoff = backoff
        self.proofs: list[str] = []  # the first page that worked, and the latest
        self._suspects: list[Fetch] = []
        self._streak: list[tuple[Target, float]] = []  # each with the time of its failure
        self._streak_limit = _FIRST_STREAK
        self._is_checking = False

    def holds_back(self, fetch: Fetch) -> bool:
        """True if the answer is in doubt. It is then recorded, or asked for again, after the check."""
        result = fetch.result
        if fetch.anonymous and (result.status or 500) < 500:
            return False
        if result.succeeded and not result.trouble:
            if result.method == "GET":
                self.proofs[1:] = [fetch.url]
                # It vouches only for the failures that came before it was sent.
                self._streak = [entry for entry in self._streak if entry[1] >= fetch.sent_at]
            return False
        if not self.proofs or not (_could_be_the_whole_site(result) or (result.status or 0) >= 400):
            return False
        if self._host.given_up:
            _blame_the_site(fetch, self._host.given_up)
            return False
        if self._joins_streak(fetch):
            return False
        self._suspects.append(fetch)
        if not self._is_checking:
            self._is_checking = True
            self._tasks.start(self._check())
        return True

    def _joins_streak(self, fetch: Fetch) -> bool:
        """A plain 404 is taken at its word, until too many come in a row."""
        if _could_be_the_whole_site(fetch.result) or len(self._streak) + 1 >= self._streak_limit:
            return False
        self._streak.append((fetch.target, time.monotonic()))
        return True

    async def _check(self) -> None:
        while self._suspects:
            count = len(self._suspects)  # only a try that starts after a failure can vouch for it
            if await self._works(0):
                self._acquit_site(count)
            else:
                await self._ride_out()
            await self._gather_suspects()
        self._is_checking = False

    async def _gather_suspects(self) -> None:
        """One check serves all that failed before it, so the next waits a little while more may fail."""
        for _ in range(_GATHERING_STEPS):
            if not 0 < len(self._suspects) < self._frontier.pending:
                return
            await asyncio.sleep(self._backoff / 2 / _GATHERING_STEPS)

    async def _works(self, attempt: int) -> bool:
        fetch, _ = await self._internal.ask(self.proofs[attempt % len(self.proofs)], Need.STATUS)
        result = fetch.result
        return result.status is not None and result.status < 400 and not _could_be_the_whole_site(result)

    def _acquit_site(self, count: int) -> None:
        if len(self._streak) + 1 >= self._streak_limit:
            self._streak_limit *= 2
            self._streak.clear()
        suspects, self._suspects = self._suspects, []
        for index, fetch in enumerate(suspects):
            if index < count or self._joins_streak(fetch):
                self._record(fetch)
            else:
                self._suspects.append(fetch)

    async def _ride_out(self) -> None:
        """The site is failing. Wait a little for it, and then either ask again for what failed, or give up."""
        self._host.gates += 1
        try:
            for attempt, wait in enumerate(_WAITS, 1):
                await asyncio.sleep(0 if self._host.given_up else wait * self._backoff)
                if await self._works(attempt):
                    break
            else:
                cause = next(filter(None, map(_own_explanation, self._suspects)), SITE_FAILING)
                self._host.given_up = self._host.given_up or cause
        finally:
            self._host.gates -= 1
        suspects, self._suspects = self._suspects, []
        for fetch in suspects:
            if self._host.given_up:
                _blame_the_site(fetch, self._host.given_up)
            elif fetch.target.rounds < _MOST_ROUNDS:
                fetch.target.rounds += 1
                self._frontier.put_back(fetch)
                continue
            self._record(fetch)
        for target, _ in self._streak:
            self._frontier.ask_again(target.id)
        self._streak.clear()


def _blame_the_site(fetch: Fetch, trouble: Trouble) -> None:
    own = fetch.result.trouble
    fetch.result.trouble = own if own and own.reason in (trouble.reason, *_OWN_EXPLANATION) else trouble
    fetch.result.location = None


def _own_explanation(fetch: Fetch) -> Trouble | None:
    trouble = fetch.result.trouble
    return trouble if trouble and trouble.reason in _OWN_EXPLANATION else None
