"""Before a failure on the site is recorded, a page that worked is requested again, to see if the whole site is down."""

import asyncio
import time

from linkaudit.core.flags import Need, Observed
from linkaudit.core.models import Failure, FailureCode, FetchResult
from linkaudit.crawl.job import Job
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect.login import is_login_address

_SITE_DOWN = Failure(FailureCode.UNREACHABLE, "the site was failing for pages that had worked, too")
_WAITS = (1, 2, 4)  # in units of back-off, before each further try of a control page
_MAX_ROUNDS = 2
_BATCHING_STEPS = 20
_FIRST_STREAK = 10  # a 404 gets a control request only when this many come in a row
_SPECIFIC = (FailureCode.BOT_WALL, FailureCode.RATE_LIMITED)
_OF_A_WHOLE_SITE = (
    *(*_SPECIFIC, FailureCode.TIMEOUT, FailureCode.CONNECTION, FailureCode.DROPPED, FailureCode.UNREACHABLE),
    *(FailureCode.NO_SUCH_HOST, FailureCode.DNS_NO_ANSWER, FailureCode.TLS, FailureCode.TLS_UNTRUSTED),
)


def _may_be_an_outage(result: FetchResult) -> bool:
    if result.failure:
        return result.failure.code in _OF_A_WHOLE_SITE
    if result.location:
        return is_login_address(result.location)
    return result.status is not None and (result.status >= 500 or result.status in (401, 403, 405, 429))


def _works(result: FetchResult) -> bool:
    return result.status is not None and result.status < 400 and not _may_be_an_outage(result)


class OutageMonitor(CrawlPart):
    def _set_up(self) -> None:
        self.control_pages: list[str] = []  # the first that worked, and the latest
        self._held: list[tuple[Job, FetchResult]] = []
        self._streak: list[tuple[int, float]] = []  # the id of each target, and the time of its failure
        self._streak_limit = _FIRST_STREAK
        self._is_checking = False

    def holds(self, job: Job, result: FetchResult) -> bool:
        """True if the result is in doubt. It is then recorded, or requested again, after the check."""
        if job.anonymous and (result.status or 500) < 500:
            return False
        if not self.control_pages or not (_may_be_an_outage(result) or (result.status or 0) >= 400):
            return False
        if given_up := self.crawl.hosts.site.given_up:
            self.crawl.save(job, _during_outage(result, given_up))
            return True
        if self._add_to_streak(job, result):
            return False
        self._held.append((job, result))
        if not self._is_checking:
            self._is_checking = True
            self.crawl.tasks.start(self._check())
        return True

    def note(self, job: Job, result: FetchResult) -> None:
        """For each result on the site that is recorded."""
        is_repeatable = result.method == "GET" and not (job.anonymous or result.observed & Observed.ACTS)
        if is_repeatable and result.succeeded and not result.failure:
            self.control_pages[1:] = [job.url]
            # It clears only the failures that came before it was sent.
            self._streak = [entry for entry in self._streak if entry[1] >= result.sent_at]

    def _add_to_streak(self, job: Job, result: FetchResult) -> bool:
        """A plain 404 is recorded without a check, until too many come in a row."""
        if _may_be_an_outage(result) or len(self._streak) + 1 >= self._streak_limit:
            return False
        self._streak.append((job.target_id, time.monotonic()))
        return True

    async def _check(self) -> None:
        while self._held:
            count = len(self._held)  # a control request counts only for the failures that came before it
            if await self._site_works(0):
                self._record_held_failures(count)
            else:
                await self._wait_for_site()
            # One check serves many failures, so the next waits a little while more may come.
            for _ in range(_BATCHING_STEPS):
                if 0 < len(self._held) < self.crawl.frontier.pending:
                    await asyncio.sleep(self.crawl.backoff / 2 / _BATCHING_STEPS)
        self._is_checking = False

    async def _site_works(self, attempt: int) -> bool:
        """Tried with the cookies that the audit collected and without, as one of them may be the cause."""
        url = self.control_pages[attempt % len(self.control_pages)]
        result = (await self.crawl.internal.get(url, Need.STATUS)).result
        if not _works(result) and result.observed & Observed.WITH_COOKIES:
            result = (await self.crawl.internal.get(url, Need.NEW_VISITOR)).result
            return result.succeeded and _works(result)
        return _works(result)

    def _record_held_failures(self, count: int) -> None:
        if len(self._streak) + 1 >= self._streak_limit:
            self._streak_limit *= 2
            self._streak.clear()
        held, self._held = self._held, []
        for index, (job, result) in enumerate(held):
            if index < count or self._add_to_streak(job, result):
                self.crawl.save(job, result)
            else:
                self._held.append((job, result))

    async def _wait_for_site(self) -> None:
        """If it recovers, what failed is requested again. If not, it is given up."""
        site = self.crawl.hosts.site
        with self.crawl.hosts.pausing(site):
            is_denial = any(result.location or result.status in (401, 403, 404) for _, result in self._held)
            waits = (0, *_WAITS) if is_denial and await self.crawl.login.renew() else _WAITS
            for attempt, wait in enumerate(waits, 1):
                await asyncio.sleep(0 if site.given_up else wait * self.crawl.backoff)
                if await self._site_works(attempt):
                    break
            else:
                specific = (result.failure for _, result in self._held if result.failed_with(*_SPECIFIC))
                self.crawl.hosts.give_up(site, next(specific, None) or _SITE_DOWN)
        held, self._held = self._held, []
        for job, result in held:
            target = self.crawl.frontier.loaded(job.target_id)
            if site.given_up or target.rounds >= _MAX_ROUNDS:
                self.crawl.save(job, _during_outage(result, site.given_up) if site.given_up else result)
            else:
                target.rounds += 1
                self.crawl.frontier.requeue(target)
        self.crawl.frontier.retry(id_ for id_, _ in self._streak)
        self._streak.clear()


def _during_outage(result: FetchResult, cause: Failure) -> FetchResult:
    failure = result.failure if result.failed_with(cause.code, *_SPECIFIC) else cause
    return result._replace(failure=failure, location=None)
