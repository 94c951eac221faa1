"""When a URL is requested again: at once, when more is needed of it, at the end of the crawl, or by a later run."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from linkaudit.checks.context import AuditContext
from linkaudit.checks.controls import controls_for
from linkaudit.checks.verdicts import chain_from, is_failing, status_line
from linkaudit.core import urls
from linkaudit.core.errors import LinkauditError
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import PERMANENT_REDIRECTS, Failure, FailureCode, FetchResult, Reason, Target, Verdict
from linkaudit.crawl import bodies
from linkaudit.crawl.hosts.limiter import Host, HostLimiter
from linkaudit.crawl.job import Job
from linkaudit.store import Store
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

RETRY_KEY = "linkaudit_retry"  # in request.meta
LAST_TRY_TIMEOUT_FACTOR = 4

_BEFORE_THE_REQUEST = (
    *(FailureCode.NO_SUCH_HOST, FailureCode.DNS_NO_ANSWER, FailureCode.TLS, FailureCode.TLS_UNTRUSTED),
    *(FailureCode.LOCAL_ADDRESS, FailureCode.EXAMPLE),
)
_TEMPORARY = (
    *(FailureCode.TIMEOUT, FailureCode.CONNECTION, FailureCode.DROPPED, FailureCode.UNREACHABLE),
    *(FailureCode.CUT_OFF, FailureCode.DNS_NO_ANSWER),
)
_HOST_SILENT = Failure(FailureCode.TIMEOUT, "was not requested, as the host had stopped answering")
_HOST_LIMITED = Failure(FailureCode.RATE_LIMITED, "was not requested, as the host's rate limit did not end")
_COOKIE_ROUNDS = 3
_MAX_FAILED_LAST_TRIES = 12  # in a row


@dataclass(slots=True)
class RetryState:
    retries: int = 0
    delay: float = 0.0  # before the next try
    got_503: bool = False
    is_first_after_pause: bool = False


def needs_get(job: Job, result: FetchResult) -> bool:
    """A failed HEAD is retried with GET before the link is reported."""
    if result.failure:
        return result.failure.code not in _BEFORE_THE_REQUEST
    is_refused = result.succeeded and job.need & result.refused  # the type of a HEAD may not be that of a GET
    return (result.status or 0) >= 400 or bool(is_refused) or bodies.wants_body(job, result)


def rate_limit_in(result: FetchResult) -> Failure | None:
    is_limited = result.status == 429 or (result.status == 503 and result.retry_after is not None)
    return Failure(FailureCode.RATE_LIMITED, status_line(result.status or 0)) if is_limited else None


@dataclass
class RetryPolicy:
    """Only a GET is retried. After a HEAD, the fallback to GET is the retry."""

    _hosts: HostLimiter
    _backoff: float

    def should_retry(self, job: Job, result: FetchResult, state: RetryState) -> bool:
        """Also updates the host's throttle, and gives up the host when that says so."""
        host, state.delay = self._hosts.queue_of(job).host, 0.0
        if host.given_up:
            return False
        if result.failed_with(FailureCode.RATE_LIMITED):
            again = self._pause_for_limit(job, result, state, host)
        elif result.status == 503 and not result.failure and self._pause_for_503(result, state, host):
            again = True
        else:
            if result.status:
                host.throttle.answered(result.sent_at, is_internal=not job.target_id)
            again = self._is_temporary(job, result, host) and _use_retry(job, result, state)
            state.delay = self._backoff * state.retries if again else 0.0
            _count_503(result, state, host, again)
        return again and result.method == "GET"

    def _pause_for_limit(self, job: Job, result: FetchResult, state: RetryState, host: Host) -> bool:
        if host.throttle.was_sent_before_pause(result.sent_at):
            return True  # so it costs no retry
        # The outage check decides for the site, and an internal request decides nothing.
        is_external_link = bool(job.target_id) and not job.on_site
        if host.throttle.pause(time.monotonic(), result.retry_after, self._backoff, may_be_long=is_external_link):
            self._hosts.give_up_when_idle(host, _HOST_LIMITED)
            return _use_retry(job, result, state)
        if is_external_link:
            self._hosts.give_up(host, _HOST_LIMITED)
        return False

    def _pause_for_503(self, result: FetchResult, state: RetryState, host: Host) -> bool:
        """Under a rate limiter, only a 503 for the first request after a pause is about the URL."""
        if not host.throttle.limits_with_503 or state.is_first_after_pause:
            return False
        if not host.throttle.was_sent_before_pause(result.sent_at):
            state.is_first_after_pause = host.throttle.pause(time.monotonic(), None, self._backoff)
            return state.is_first_after_pause
        return True

    def _is_temporary(self, job: Job, result: FetchResult, host: Host) -> bool:
        if result.failure is None:
            return result.status is not None and (result.status == 408 or 500 <= result.status < 600)
        if result.failure.code == FailureCode.TIMEOUT and result.status is None:
            host.supports_head &= result.method != "HEAD" and host.throttle.has_answered
            if not job.need & Need.LAST_TRY and not host.throttle.timed_out(job.url, result.method, result.sent_at):
                self._hosts.give_up(host, _HOST_SILENT)
            if host.given_up or not host.throttle.retries_timeouts:
                return False
        # Every link of the host would wait while an internal request was retried.
        return bool(job.target_id) and result.failure.code in _TEMPORARY


def _use_retry(job: Job, result: FetchResult, state: RetryState) -> bool:
    can_retry = result.method == "GET" and state.retries < job.retries
    state.retries += can_retry
    return can_retry


def _count_503(result: FetchResult, state: RetryState, host: Host, again: bool) -> None:
    if result.method == "GET" and result.status == 503:
        host.throttle.urls_with_503 += not state.got_503
        host.throttle.recovered_503s -= not again
        state.got_503 = True
    elif state.got_503 and result.status:
        host.throttle.recovered_503s += 1


def unmet_needs(target: Target, result: FetchResult, on_site: bool) -> int:
    """The needs for which a URL that worked must be requested again."""
    if not result.succeeded:
        return 0
    of_use = Markup.SITEMAP | (Need.MET_BY_PARSING | Need.CRAWL if result.is_html else Markup.STYLE * on_site)
    of_use |= Markup.IMAGE * bodies.is_doubtful_image(target.url, target.need, result)
    return target.need & of_use & ~result.served


def redirects_to_retry(store: Store) -> set[int]:
    """A server may redirect HEAD elsewhere than GET, and a loop may end once its cookie is sent back."""
    again: set[int] = set()
    by_cookie_redirect: defaultdict[int, list[int]] = defaultdict(list)
    for target in store.targets.redirecting():
        chain, loop = chain_from(target, store.targets.find)
        if _has_cookie_redirect(chain) and not target.rounds:
            by_cookie_redirect[chain[1].id].append(target.id)
        if loop or is_failing(chain[-1].result):
            by_head = [hop for hop in chain if hop.result and hop.result.method == "HEAD" and not hop.rounds]
            again.update(hop.id for hop in by_head[:1])
            if not by_head and loop and loop.reason == Reason.REDIRECT_LOOP:
                again.update(hop.id for hop in _cookie_loop(chain) if hop.rounds < _COOKIE_ROUNDS)
    # A URL that sets a cookie and sends each visitor back was requested once, so its target fits only one of them.
    return again.union(*(ids for ids in by_cookie_redirect.values() if len(ids) > 1))


def _has_cookie_redirect(chain: list[Target]) -> bool:
    """Two temporary redirects, of which the second sets a cookie."""
    results = [hop.result for hop in chain[:2] if hop.result and hop.result.location]
    is_temporary = all(result.status and result.status not in PERMANENT_REDIRECTS for result in results)
    return len(results) == 2 and is_temporary and results[1].sets_cookie


def _cookie_loop(chain: list[Target]) -> list[Target]:
    """The hop that the loop comes back to, if a cookie was set on the way."""
    last = chain[-1].result
    if not any(hop.result and hop.result.sets_cookie for hop in chain) or not last or not last.location:
        return []
    return [hop for hop in chain if hop.url == urls.without_fragment(last.location)]


def last_tries(context: AuditContext) -> Iterator[Target]:
    """The site's pages that timed out. Ends the audit if too many in a row time out again."""
    targets, failures = context.store.targets, 0
    for target in targets.failed_with(FailureCode.TIMEOUT):
        holds_links = target.need & (Need.CRAWL | Markup.STYLE | Markup.SITEMAP)
        if holds_links and not target.need & Need.LAST_TRY and target.url in context.site:
            if failures >= _MAX_FAILED_LAST_TRIES:
                raise LinkauditError("too many pages of the site timed out; try a longer --timeout")
            yield targets.get(target.id)
            result = targets.get(target.id).result
            failures = failures + 1 if result and result.failed_with(FailureCode.TIMEOUT) else 0


def to_resume(context: AuditContext) -> set[int]:
    """The ids of URLs that failed because of us or of their whole host, or were read after the login expired."""
    targets = context.store.targets
    failed = targets.failed_with(FailureCode.UNREACHABLE, FailureCode.RATE_LIMITED, FailureCode.BOT_WALL)
    failed += [target for target in targets.failed_with(FailureCode.TIMEOUT) if not target.was_requested]
    if since := context.store.state.get(LOGIN_EXPIRED_SINCE):
        failed += [target for target in targets.received_since(float(since)) if target.url in context.site]
    return {target.id for target in failed}


def to_recheck(context: AuditContext, previous: Store, shown: Collection[Verdict]) -> set[int]:
    """The ids of each problem's target with its redirects and controls, and of each page that holds a problem."""
    targets, ids = context.store.targets, set[int]()
    for url in previous.results.urls_in_problems(shown):
        if target := context.target_at(url):
            hops = chain_from(target, targets.find)[0]
            controls = (one for hop in hops if hop.result for one in controls_for(hop, hop.result, context.site))
            for control in filter(None, [targets.find(url) for url, _ in controls]):
                hops += chain_from(control, targets.find)[0]
            ids.update(hop.id for hop in hops if hop.was_requested)
    return ids
