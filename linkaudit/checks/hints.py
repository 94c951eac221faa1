"""The option to try, where one would help."""

from collections.abc import Iterator

from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker
from linkaudit.checks.summary import Summary
from linkaudit.core import urls
from linkaudit.core.models import Need, Reason, Verdict

_BY_REASON = {
    Reason.ROBOTS: "robots.txt kept some pages from being checked. If the site is yours, add --ignore-robots.",
    Reason.LOGIN: "Some links need a login. For the site's own, add a [login] table, or --cookies FILE.",
    Reason.TIMEOUT: "Some requests timed out. Try a longer --timeout.",
    Reason.RATE_LIMITED: "Some hosts limit their rate. Try a --delay, or a [[rule]] for the host.",
    Reason.LOCAL_ADDRESS: "Visitors can't reach private addresses. To check them anyway, add --allow-private.",
    Reason.UNSAFE: "Links that may change something were not checked. A [[rule]] with allow_unsafe = true allows one.",
    Reason.TRAP: "Part of the site looks like a crawl trap. An --exclude for it makes the audit quicker.",
}


def hints_for(context: AuditContext, checker: LinkChecker, summary: Summary) -> Iterator[str]:
    options, site, store = context.options, context.site, context.store
    if checker.unreachable_hosts:
        yield "No outside host answered, so our own network or DNS seems down. --skip-external checks the site alone."
    if options.render == "off" and any(url in site for url in store.documents.shells()):
        yield "Pages of the site are empty until a script fills them, so their links were not seen. Try --render auto."
    has_lists = (options.urls or (options.sitemap and options.url)) and not options.alias
    if has_lists and any(url.startswith(urls.WEB) and url not in site for url in store.targets.needing(Need.LISTED)):
        yield "Listed addresses on another host were checked there. To check them on this site, add --alias."
    start = store.targets.find(site.home) if summary.pages_read == 1 else None
    if start and (features := store.documents.features(start.id)) and features.refresh and features.refresh not in site:
        yield f"The start page only forwards its visitors to another site. To audit that, start at {features.refresh}"
    found = {reason for reasons in summary.reasons.values() for reason in reasons}
    yield from (hint for reason, hint in _BY_REASON.items() if reason in found)
    if Reason.TLS in summary.reasons.get(Verdict.UNVERIFIED, ()):
        yield "If a certificate's issuer is your own authority, name it with --ca-file."
    if summary.targets.get(Verdict.WARNING) and Verdict.WARNING not in options.show:
        yield "To list the warnings, add --show broken,unverified,warning."
    if not summary.complete and summary.pages_read:
        yield "Repeat the command to resume." if options.db else "With --db FILE, an audit that stops can resume."
