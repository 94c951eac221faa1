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
        result, throttle = fetch.result, fetch.lane.host.throttle
        if not result.trouble and (result.status == 429 or (result.status == 503 and fetch.retry_after is not None)):
            again = self._wait_out(fetch)
        elif result.status == 503 and not result.trouble and self._makes_room(fetch):
            again = True
        else:
            if result.status:
                throttle.answered(fetch.sent_at, is_errand=fetch.reply is not None)
            again = self._may_pass(fetch) and self._use_a_try(fetch)
            fetch.wait = self.audit.backoff * (2 - fetch.tries_left) if again else 0.0
            self._count_refusal(fetch, again)
        return request.copy() if again and result.method == "GET" else response

    def _wait_out(self, fetch: Fetch) -> bool:
        result, host = fetch.result, fetch.lane.host
        result.trouble = Trouble(Verdict.UNVERIFIED, Reason.RATE_LIMITED, status_line(result.status or 429))
        if host.throttle.was_sent_before_pause(fetch.sent_at):
            return True  # it never had its chance
        if host.throttle.pause(time.monotonic(), fetch.retry_after, self.audit.backoff):
            return self._use_a_try(fetch)
        # One URL's limit doesn't speak for the site, which the health check decides; nor a probe's for its host.
        if not (host.is_site or fetch.reply):
            self._give_up(fetch, _LIMITED)
        return False

    def _makes_room(self, fetch: Fetch) -> bool:
        """Under a limiter, only a 503 for the first request after a pause is the URL's own."""
        throttle = fetch.lane.host.throttle
        if not throttle.limits_with_503 or fetch.is_first_in_line:
            return False
        if not throttle.was_sent_before_pause(fetch.sent_at):
            fetch.is_first_in_line = throttle.pause(time.monotonic(), None, self.audit.backoff)
            return fetch.is_first_in_line
        return True

    @staticmethod
    def _count_refusal(fetch: Fetch, again: bool) -> None:
        result, throttle = fetch.result, fetch.lane.host.throttle
        if result.method != "GET":
            return
        if result.status == 503:
            throttle.refusals += not fetch.was_refused
            throttle.refusals_passed -= not again
            fetch.was_refused = True
        elif fetch.was_refused and result.status:
            throttle.refusals_passed += 1

    def _may_pass(self, fetch: Fetch) -> bool:
        result, host = fetch.result, fetch.lane.host
        trouble = result.trouble
        if trouble is None:
            return result.status is not None and (result.status == 408 or 500 <= result.status < 600)
        if trouble.reason == Reason.TIMEOUT and result.status is None:
            host.takes_head = host.takes_head and result.method != "HEAD" and host.throttle.has_answered
            if (
                result.method == "GET"
                and not fetch.target.need & Need.LAST_TRY
                and not host.throttle.timed_out(fetch.url)
            ):
                self._give_up(fetch, _SILENT)
            # Every link of the host would wait while an errand was retried.
            return host.throttle.is_worth_retrying and not (fetch.reply or host.given_up)
        is_unsure_dns = trouble.reason == Reason.DNS and trouble.verdict == Verdict.UNVERIFIED
        return not fetch.reply and (trouble.reason in _PASSING or trouble == CUT_OFF or is_unsure_dns)

    @staticmethod
    def _use_a_try(fetch: Fetch) -> bool:
        if fetch.result.method != "GET" or not fetch.tries_left:
            return False
        fetch.tries_left -= 1
        return True

    def _give_up(self, fetch: Fetch, trouble: Trouble) -> None:
        fetch.lane.host.given_up = trouble
        self.audit.hosts.wake_host(fetch.lane.host)
