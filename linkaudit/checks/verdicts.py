"""From the answers along a link's redirects to its verdict."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from http import HTTPStatus
from urllib.parse import unquote

from linkaudit.checks import fragments
from linkaudit.core import limits, urls
from linkaudit.core.models import (
    PERMANENT_REDIRECTS,
    RANK,
    FetchResult,
    LinkKind,
    Need,
    Outcome,
    PageFeatures,
    Reason,
    Target,
    Trouble,
    Verdict,
)

NOT_REACHED = Trouble(Verdict.SKIPPED, Reason.NOT_REACHED, "the audit ended before this link was checked")
LOGIN = Trouble(Verdict.UNVERIFIED, Reason.LOGIN, "redirects to a login")
_LOOP = Trouble(Verdict.BROKEN, Reason.REDIRECT_LOOP, "redirects in a loop")
_TOO_LONG = Trouble(Verdict.BROKEN, Reason.REDIRECT_LOOP, f"redirects more than {limits.REDIRECT_HOPS} times")
_NOT_AN_ASSET = Trouble(
    Verdict.BROKEN, Reason.SOFT_404, "answers with a web page where a file such as an image or a script should be"
)
_NOT_A_SITEMAP = Trouble(Verdict.BROKEN, Reason.SOFT_404, "answers with a web page where a sitemap should be")
_INSECURE = Trouble(Verdict.WARNING, Reason.INSECURE, "is loaded over http by an https page")
_UNVERIFIED_STATUSES = {
    401: Reason.LOGIN,
    405: Reason.HTTP_STATUS,
    407: Reason.UNREACHABLE,
    408: Reason.TIMEOUT,
    429: Reason.RATE_LIMITED,
    511: Reason.UNREACHABLE,
}
_MISSING_FIELDS = (400, 422, 500)


def status_line(status: int) -> str:
    """The standard phrase, never the server's own."""
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return f"status {status}"


def trouble_with(result: FetchResult | None, on_site: bool) -> Trouble | None:
    """What one answer says, redirects aside."""
    if result is None:
        return NOT_REACHED
    if result.trouble or result.status is None or result.status < 400:
        return result.trouble
    status = result.status
    if status in _UNVERIFIED_STATUSES:
        return Trouble(Verdict.UNVERIFIED, _UNVERIFIED_STATUSES[status], status_line(status))
    proves_nothing = status >= 600 or (not on_site and (status == 403 or status >= 500))
    return Trouble(Verdict.UNVERIFIED if proves_nothing else Verdict.BROKEN, Reason.HTTP_STATUS, status_line(status))


def chain_from(target: Target, find: Callable[[str], Target | None]) -> tuple[list[Target], Trouble | None]:
    """The target and each URL that it redirects to, and what is wrong with the chain itself."""
    chain = [target]
    while (result := chain[-1].result) and result.location:
        if len(chain) > limits.REDIRECT_HOPS:
            return chain, _TOO_LONG
        url = urls.without_fragment(result.location)
        if any(hop.url == url for hop in chain):
            return chain, _LOOP
        chain.append(find(url) or Target(0, url, Need.STATUS))
    return chain, None


def is_permanent(chain: Sequence[Target]) -> bool:
    return all(hop.result and hop.result.status in PERMANENT_REDIRECTS for hop in chain[:-1])


def outcome_of(chain: Sequence[Target], trouble: Trouble | None) -> Outcome:
    """Join a chain with what was found wrong with it, if anything."""
    statuses = [hop.result.status for hop in chain if hop.result and hop.result.status]
    end = chain[-1]
    status = end.result.status if end.result and end.result.method else (statuses[-1] if statuses else None)
    final_url = end.url if len(chain) > 1 else None
    if trouble:
        return Outcome(*trouble, status_code=status, final_url=final_url)
    moved = next((index for index, code in enumerate(statuses) if code not in PERMANENT_REDIRECTS), 0)
    if not moved:
        return Outcome(Verdict.OK, status_code=status, final_url=final_url)
    last_move = chain[moved - 1].result
    new_url = last_move.location if last_move else None
    return Outcome(Verdict.WARNING, Reason.PERMANENT_REDIRECT, "has moved for good", status, final_url, new_url)


def missing_anchor(name: str, anchors: Container[str], features: PageFeatures | None, on_site: bool) -> Trouble | None:
    """What a page that was read says of a link to `#name`."""
    if (fragments.is_present if on_site else fragments.is_present_elsewhere)(name, anchors):
        return None
    shown = unquote(name)
    if features and (features.shell or (features.scripted and (features.refresh or fragments.is_for_a_script(name)))):
        return Trouble(Verdict.UNVERIFIED, Reason.NEEDS_SCRIPT, f"only a script could supply #{shown}")
    verdict = Verdict.BROKEN if on_site else Verdict.WARNING
    return Trouble(verdict, Reason.MISSING_FRAGMENT, f"the page has no anchor #{shown}")


def for_link(outcome: Outcome, kind: int, url: str, source_url: str, is_web_page: bool) -> Outcome:
    """Adjust a target's judgement for what one link uses it for."""
    if kind == LinkKind.FORM and outcome.status_code in _MISSING_FIELDS:
        return replace(outcome, verdict=Verdict.UNVERIFIED, error=f"{outcome.error} without the form's fields")
    if kind & (Need.EMBED | Need.SITEMAP) and is_web_page and outcome.reason != Reason.LOGIN:
        return downgraded(outcome, _NOT_AN_ASSET if kind & Need.EMBED else _NOT_A_SITEMAP)
    if kind & Need.LOAD and url.startswith("http:") and source_url.startswith("https:"):
        return downgraded(outcome, _INSECURE, on_a_tie=outcome.reason == Reason.PERMANENT_REDIRECT)
    return outcome


def downgraded(outcome: Outcome, trouble: Trouble, on_a_tie: bool = False) -> Outcome:
    if RANK[trouble.verdict] >= RANK[outcome.verdict] + on_a_tie:
        return outcome
    suggestion = outcome.suggestion if trouble.verdict == Verdict.WARNING else None
    return Outcome(*trouble, outcome.status_code, outcome.final_url, suggestion)
