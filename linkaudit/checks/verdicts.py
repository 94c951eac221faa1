"""From the results along a link's redirects to its verdict."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from http import HTTPStatus

from linkaudit import data
from linkaudit.core import limits, urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import PERMANENT_REDIRECTS, RANK, Failure, FetchResult, Outcome, Reason, Target, Verdict

_RULES = data.load("verdicts")
OK = Outcome(Verdict.OK)
_NOT_REACHED = Outcome(Verdict.SKIPPED, Reason.NOT_REACHED, "the audit ended before this link was checked")
_LOOP = Outcome(Verdict.BROKEN, Reason.REDIRECT_LOOP, "redirects in a loop")
_TOO_LONG = Outcome(Verdict.BROKEN, Reason.REDIRECT_LOOP, f"redirects more than {limits.REDIRECT_HOPS} times")
_SCRIPT_LOOP = Outcome(Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, "its pages forward to each other unless a script runs")
_NOT_A_FILE = Outcome(Verdict.BROKEN, Reason.SOFT_404, "returns a web page where an image, script or file should be")
_NOT_A_SITEMAP = Outcome(Verdict.BROKEN, Reason.SOFT_404, "returns a web page where a sitemap should be")
_INSECURE = Outcome(Verdict.WARNING, Reason.INSECURE, "is loaded over http by an https page")
_MISSING_PAGE = Outcome(Verdict.BROKEN, Reason.MISSING_PAGE, "the site marks this link as leading to no page")
_NO_HREF = Outcome(Verdict.WARNING, Reason.MISSING_HREF, "has a link with no href")
_VERDICT_OF_FAILURE = {code: Verdict(name) for name, codes in _RULES["failures"].items() for code in codes}
_UNVERIFIED_STATUSES = {int(status): Reason(name) for status, name in _RULES["unverified_statuses"].items()}
_TYPED_USES = {
    Markup.MODULE: "a module",
    Markup.SCRIPT: "a script",
    Markup.CSS: "a stylesheet",
    Markup.IMAGE: "an image",
}
_MISSING_FIELDS = (400, 406, 422, 500)


def status_line(status: int) -> str:
    """The standard phrase, never the server's own."""
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return f"status {status}"


@lru_cache(maxsize=64)
def failure_outcome(failure: Failure) -> Outcome:
    reason = Reason(_RULES["reasons"].get(failure.code, failure.code))
    return Outcome(_VERDICT_OF_FAILURE[failure.code], reason, failure.message)


def response_outcome(result: FetchResult | None, on_site: bool) -> Outcome:
    """For one URL alone, whatever it redirects to."""
    if result is None:
        return _NOT_REACHED
    if result.failure:
        return failure_outcome(result.failure)
    status = result.status
    if status is None or status < 400:
        return OK
    if status in _UNVERIFIED_STATUSES:
        return Outcome(Verdict.UNVERIFIED, _UNVERIFIED_STATUSES[status], status_line(status))
    proves_nothing = status >= 600 or (not on_site and (status == 403 or status >= 500))
    return Outcome(Verdict.UNVERIFIED if proves_nothing else Verdict.BROKEN, Reason.HTTP_STATUS, status_line(status))


def works(outcome: Outcome) -> bool:
    return outcome.verdict in (Verdict.OK, Verdict.WARNING)


def is_failing(result: FetchResult | None) -> bool:
    return response_outcome(result, on_site=True).verdict in (Verdict.BROKEN, Verdict.UNVERIFIED)


def chain_from(target: Target, find: Callable[[str], Target | None]) -> tuple[list[Target], Outcome | None]:
    """The target and each URL that it redirects to, and the outcome if the redirects never end."""
    chain = [target]
    while (result := chain[-1].result) and result.location:
        url, is_too_long = urls.without_fragment(result.location), len(chain) > limits.REDIRECT_HOPS
        if is_too_long or any(hop.url == url for hop in chain):
            # A page that forwards its visitors may also set a cookie by script, which would end the loop.
            has_page = any(hop.result and hop.result.succeeded for hop in chain)
            return chain, _SCRIPT_LOOP if has_page else _TOO_LONG if is_too_long else _LOOP
        chain.append(find(url) or Target(0, url, Need.STATUS))
    return chain, None


def is_permanent(chain: Sequence[Target]) -> bool:
    return all(hop.result and hop.result.status in PERMANENT_REDIRECTS for hop in chain[:-1])


def with_redirects(outcome: Outcome, chain: Sequence[Target]) -> Outcome:
    """Adds the last status and the final URL. A link that works through a permanent redirect becomes a warning."""
    statuses = [hop.result.status for hop in chain if hop.result and hop.result.status]
    end = chain[-1]
    status = end.result.status if end.result and end.result.method else (statuses[-1] if statuses else None)
    final_url = end.url if len(chain) > 1 else None
    moves = next((index for index, code in enumerate(statuses) if code not in PERMANENT_REDIRECTS), 0)
    if outcome.verdict != Verdict.OK or not moves:
        return Outcome(outcome.verdict, outcome.reason, outcome.error, status, final_url, outcome.suggestion)
    last_move = chain[moves - 1].result
    new_url = last_move.location if last_move else None
    return Outcome(Verdict.WARNING, Reason.PERMANENT_REDIRECT, "has moved permanently", status, final_url, new_url)


def wrong_type(need: int, result: FetchResult) -> Outcome | None:
    """For a response that works. A web page in place of a file is a soft 404 instead."""
    use = next((name for flag, name in _TYPED_USES.items() if need & result.refused & flag), None)
    if use is None or result.is_html or result.status != 200:
        return None
    sent_as = f"as {result.content_type}" if result.content_type else "without the right type"
    return Outcome(Verdict.BROKEN, Reason.WRONG_TYPE, f"is sent {sent_as}, so browsers refuse it as {use}")


def for_link(outcome: Outcome, kind: int, url: str, source_url: str, is_web_page: bool) -> Outcome:
    """Adjust a target's outcome for what one link uses it for."""
    if kind & Markup.NO_HREF:
        return _NO_HREF
    if kind & Markup.MARKED_MISSING and outcome.reason != Reason.EXCLUDED:
        is_soft = outcome.reason == Reason.SOFT_404  # the markup says more than a probe
        return downgraded(outcome._replace(verdict=Verdict.OK) if is_soft else outcome, _MISSING_PAGE)
    if outcome.reason == Reason.WRONG_TYPE and not kind & Markup.TYPED:
        return outcome._replace(verdict=Verdict.OK, reason=None, error=None)
    may_name_a_page = kind & Markup.PRESET_FIELDS and outcome.status_code == 404
    if may_name_a_page or (kind & Markup.FIELDS and outcome.status_code in _MISSING_FIELDS):
        error = f"{outcome.error} without what its form or script would send"
        return outcome._replace(verdict=Verdict.UNVERIFIED, error=error)
    if kind & (Markup.EMBED | Markup.SITEMAP) and is_web_page and outcome.reason != Reason.LOGIN:
        return downgraded(outcome, _NOT_A_FILE if kind & Markup.EMBED else _NOT_A_SITEMAP)
    if kind & Markup.LOAD and url.startswith("http:") and source_url.startswith("https:"):
        return downgraded(outcome, _INSECURE, on_a_tie=outcome.reason == Reason.PERMANENT_REDIRECT)
    return outcome


def downgraded(outcome: Outcome, worse: Outcome, on_a_tie: bool = False) -> Outcome:
    if RANK[worse.verdict] >= RANK[outcome.verdict] + on_a_tie:
        return outcome
    suggestion = outcome.suggestion if worse.verdict == Verdict.WARNING else None
    return worse._replace(status_code=outcome.status_code, final_url=outcome.final_url, suggestion=suggestion)
