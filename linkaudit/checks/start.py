"""Whether an audit got under way at all."""

from __future__ import annotations

from linkaudit.checks.links import Judge, works
from linkaudit.checks.verdicts import for_link
from linkaudit.core.models import Need, Reason, Target
from linkaudit.store import Store

_WAYS_OUT = {
    Reason.ROBOTS: "if the site is yours, add --ignore-robots",
    Reason.LOGIN: "send a login with --header",
    Reason.BLOCKED: "have the wall let our user agent through",
    Reason.LOCAL_ADDRESS: "add --allow-private to go there",
}


def start_fault(store: Store, judge: Judge) -> str | None:
    """Why the start page or the sitemap is of no use, if one is."""
    source = store.targets.find("")
    for url, kind, *_ in store.documents.links(source.id) if source else ():
        target = store.targets.find(url)
        fault = _fault(store, judge, target, kind) if target else None
        if fault:
            return f"the {'sitemap' if kind & Need.SITEMAP else 'start page'} {url} can't be read: {fault}"
    return None


def _fault(store: Store, judge: Judge, target: Target, kind: int) -> str | None:
    judged, chain = judge.judge(target)
    judgement = for_link(judged.judgement, kind, target.url, "", judged.is_web_page)
    if judgement.reason == Reason.NOT_REACHED:
        return None
    if works(judgement) and judgement.reason != Reason.LOCAL_ADDRESS:
        if not kind & Need.SITEMAP and chain[-1].answer and chain[-1].answer.is_html and not chain[-1].answer.size:
            return "it is empty"
        if store.documents.kind(chain[-1].id) is not None:
            return None
        content_type = chain[-1].answer and chain[-1].answer.content_type
        hint = "; for a sitemap, use --sitemap" if content_type and "xml" in content_type else ""
        return f"it is {content_type or 'a file'}, not a web page{hint}"
    way_out = _WAYS_OUT.get(judgement.reason) if judgement.reason else None
    if judgement.reason == Reason.TLS and ("issuer" in str(judgement.error) or "self-signed" in str(judgement.error)):
        way_out = "name its authority with --ca-file"
    return f"{judgement.error}; {way_out}" if way_out else judgement.error
