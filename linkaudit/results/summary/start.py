"""Why an audit could not begin."""

from linkaudit import data
from linkaudit.checks.context import AuditContext
from linkaudit.checks.verdicts import for_link, works
from linkaudit.core.flags import Markup
from linkaudit.core.models import Reason, Target, Verdict
from linkaudit.results.scan import Scan
from linkaudit.results.summary.model import Summary

_ADVICE: dict[str | None, str] = data.load("summary")["start_advice"]


def why_start_failed(scan: Scan) -> str | None:
    store = scan.store
    source = store.targets.find("")
    for link in store.documents.links(source.id) if source else ():
        target = store.targets.find(link.href)
        if target and (why := _why_unusable(scan, target, link.kind)):
            return f"the {'sitemap' if link.kind & Markup.SITEMAP else 'start page'} {link.href} can't be read: {why}"
    return None


def _why_unusable(scan: Scan, target: Target, kind: int) -> str | None:
    checked, chain = scan.checker.check(target)
    outcome, result = for_link(checked.outcome, kind, target.url, "", checked.is_web_page), chain[-1].result
    if outcome.reason == Reason.NOT_REACHED:
        return None
    if result and works(outcome) and outcome.reason != Reason.LOCAL_ADDRESS:
        if not kind & Markup.SITEMAP and result.is_html and not result.size:
            return "it is empty"
        if scan.store.documents.kind(chain[-1].id) is not None:
            return None
        hint = "; for a sitemap, use --sitemap" if "xml" in (result.content_type or "") else ""
        return f"it is {result.content_type or 'a file'}, not a web page{hint}"
    advice = _ADVICE.get(outcome.reason)
    if outcome.reason == Reason.TLS and ("issuer" in str(outcome.error) or "self-signed" in str(outcome.error)):
        advice = "name its authority with --ca-file"
    return f"{outcome.error}; {advice}" if advice else outcome.error


def why_no_pages(context: AuditContext, scan: Scan, summary: Summary) -> str | None:
    has_only_dead_entries = context.options.sitemap and scan.has_site_entry and summary.targets[Verdict.BROKEN]
    if summary.pages_read or has_only_dead_entries:
        return None
    if context.site.is_folder:
        # A commit hook may be given only files that are excluded.
        if (folder := context.folder) and all(path.is_file() and folder.is_excluded(path) for path in folder.inputs):
            return None
        why = next((f"{page}: {error}" for page, error in scan.failed_pages.items()), None)
        return why or "the folder has no HTML or Markdown file that the options let us read"
    if not scan.has_site_entry:
        return f"the sitemap has no entry on {context.site.host}; if it lists another host, give that as the url"
    is_disallowed = Reason.ROBOTS in summary.reasons[Verdict.SKIPPED]
    return "none of the sitemap's pages could be read" + f"; {_ADVICE[Reason.ROBOTS]}" * is_disallowed
