"""Fair retries, and the patience that each host gets."""

from __future__ import annotations

import time

from scrapy import Request
from scrapy.http import Response

from linkaudit.checks.verdicts import status_line
from linkaudit.core.models import Need, Reason, Trouble, Verdict
from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.download.errors import CUT_OFF

_PASSING = (Reason.TIMEOUT, Reason.CONNECTION, Reason.UNREACHABLE)
_SILENT = Trouble(Verdict.UNVERIFIED, Reason.TIMEOUT, "was not requested, as the host had stopped answering")
_LIMITED = Trouble(Verdict.UNVERIFIED, Reason.RATE_LIMITED, "was not requested, as the host's rate limit did not lift")


class RetryMiddleware(Component):
    """Only a GET is retried here. After a HEAD, the fallback to GET is the retry."""

    def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None or fetch.lane.host.given_up:
            return response
        answer, pace = fetch.answer, fetch.lane.host.pace
        if not answer.trouble and (answer.status == 429 or (answer.status == 503 and fetch.retry_after is not None)):
            again = self._wait_out(fetch)
        elif answer.status == 503 and not answer.trouble and self._makes_room(fetch):
            again = True
        else:
            if answer.status:
                pace.answered(fetch.sent_at, is_errand=fetch.reply is not None)
            again = self._may_pass(fetch) and self._use_a_try(fetch)
            fetch.wait = self.audit.backoff * (2 - fetch.tries_left) if again else 0.0
            self._count_refusal(fetch, again)
        return request.copy() if again and answer.method == "GET" else response

    def _wait_out(self, fetch: Fetch) -> bool:
        answer, host = fetch.answer, fetch.lane.host
        answer.trouble = Trouble(Verdict.UNVERIFIED, Reason.RATE_LIMITED, status_line(answer.status or 429))
        if host.pace.was_sent_before_pause(fetch.sent_at):
            return True  # it never had its chance
        if host.pace.pause(time.monotonic(), fetch.retry_after, self.audit.backoff):
            return self._use_a_try(fetch)
        # One URL's limit doesn't speak for the site, which the health check decides; nor a probe's for its host.
        if not (host.is_site or fetch.reply):
            self._give_up(fetch, _LIMITED)
        return False

    def _makes_room(self, fetch: Fetch) -> bool:
        """Under a limiter, only a 503 for the first request after a pause is the URL's own."""
        pace = fetch.lane.host.pace
        if not pace.limits_with_503 or fetch.is_first_in_line:
            return False
        if not pace.was_sent_before_pause(fetch.sent_at):
            fetch.is_first_in_line = pace.pause(time.monotonic(), None, self.audit.backoff)
            return fetch.is_first_in_line
        return True

    @staticmethod
    def _count_refusal(fetch: Fetch, again: bool) -> None:
        answer, pace = fetch.answer, fetch.lane.host.pace
        if answer.method != "GET":
            return
        if answer.status == 503:
            pace.refusals += not fetch.was_refused
            pace.refusals_passed -= not again
            fetch.was_refused = True
        elif fetch.was_refused and answer.status:
            pace.refusals_passed += 1

    def _may_pass(self, fetch: Fetch) -> bool:
        answer, host = fetch.answer, fetch.lane.host
        trouble = answer.trouble
        if trouble is None:
            return answer.status is not None and (answer.status == 408 or 500 <= answer.status < 600)
        if trouble.reason == Reason.TIMEOUT and answer.status is None:
            host.takes_head = host.takes_head and answer.method != "HEAD" and host.pace.has_answered
            if answer.method == "GET" and not fetch.target.need & Need.LAST_TRY and not host.pace.timed_out(fetch.url):
                self._give_up(fetch, _SILENT)
            # Every link of the host would wait while an errand was retried.
            return host.pace.is_worth_retrying and not (fetch.reply or host.given_up)
        is_unsure_dns = trouble.reason == Reason.DNS and trouble.verdict == Verdict.UNVERIFIED
        return not fetch.reply and (trouble.reason in _PASSING or trouble == CUT_OFF or is_unsure_dns)

    @staticmethod
    def _use_a_try(fetch: Fetch) -> bool:
        if fetch.answer.method != "GET" or not fetch.tries_left:
            return False
        fetch.tries_left -= 1
        return True

    def _give_up(self, fetch: Fetch, trouble: Trouble) -> None:
        fetch.lane.host.given_up = trouble
        self.audit.hosts.wake_host(fetch.lane.host)
