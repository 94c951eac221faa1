"""Whether an audit got under way at all."""

from __future__ import annotations

from linkaudit.checks.links import LinkChecker, works
from linkaudit.checks.verdicts import for_link
from linkaudit.core.models import Need, Reason, Target
from linkaudit.store import Store

_ADVICE = {
    Reason.ROBOTS: "if the site is yours, add --ignore-robots",
    Reason.LOGIN: "send a login with --header",
    Reason.BLOCKED: "have the wall let our user agent through",
    Reason.LOCAL_ADDRESS: "add --allow-private to go there",
}


def start_fault(store: Store, checker: LinkChecker) -> str | None:
    """Why the start page or the sitemap is of no use, if one is."""
    source = store.targets.find("")
    for url, kind, *_ in store.documents.links(source.id) if source else ():
        target = store.targets.find(url)
        fault = _fault(store, checker, target, kind) if target else None
        if fault:
            return f"the {'sitemap' if kind & Need.SITEMAP else 'start page'} {url} can't be read: {fault}"
    return None


def _fault(store: Store, checker: LinkChecker, target: Target, kind: int) -> str | None:
    checked, chain = checker.check(target)
    outcome = for_link(checked.outcome, kind, target.url, "", checked.is_web_page)
    if outcome.reason == Reason.NOT_REACHED:
        return None
    if works(outcome) and outcome.reason != Reason.LOCAL_ADDRESS:
        if not kind & Need.SITEMAP and chain[-1].result and chain[-1].result.is_html and not chain[-1].result.size:
            return "it is empty"
        if store.documents.kind(chain[-1].id) is not None:
            return None
        content_type = chain[-1].result and chain[-1].result.content_type
        hint = "; for a sitemap, use --sitemap" if content_type and "xml" in content_type else ""
        return f"it is {content_type or 'a file'}, not a web page{hint}"
    advice = _ADVICE.get(outcome.reason) if outcome.reason else None
    if outcome.reason == Reason.TLS and ("issuer" in str(outcome.error) or "self-signed" in str(outcome.error)):
        advice = "name its authority with --ca-file"
    return f"{outcome.error}; {advice}" if advice else outcome.error
