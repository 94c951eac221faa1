"""The option to try, where one would help."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from linkaudit.core import urls
from linkaudit.core.models import Need, Reason, Verdict
from linkaudit.core.options import Options
from linkaudit.core.options.values import verdicts_in

if TYPE_CHECKING:
    from linkaudit.checks.evaluate import AuditResult

_BY_REASON = {
    Reason.ROBOTS: "robots.txt kept some pages from being checked. If the site is yours, add --ignore-robots.",
    Reason.LOGIN: "Some links need a login. For the site's own, send a current one with --header 'Cookie: ...'.",
    Reason.TIMEOUT: "Some hosts were too slow. A longer --timeout may settle their links.",
    Reason.RATE_LIMITED: "Some hosts limit their rate. A --delay, or a [[rule]] for the host, may settle their links.",
    Reason.LOCAL_ADDRESS: "Visitors can't reach private addresses. To check them all the same, add --allow-private.",
    Reason.UNSAFE: "Links that may change something were not checked. A [[rule]] with allow_unsafe = true allows one.",
    Reason.TRAP: "Part of the site seems to have no end. An --exclude for it makes the audit quicker.",
}


def hints_for(result: AuditResult, options: Options) -> Iterator[str]:
    summary = result.summary
    if result.checker.unreachable_hosts:
        yield "No outside host answered, so our own network or DNS seems down. --skip-external checks the site alone."
    if options.render == "off" and _has_shells(result):
        yield "Pages of the site are empty until a script fills them, so their links were not seen. Try --render auto."
    if (options.urls or (options.sitemap and options.url)) and not options.alias and _lists_another_host(result):
        yield "Listed addresses on another host were checked there. To ask this site for them, add --alias."
    if summary.pages_read == 1 and (onward := _forwarded_to(result)):
        yield f"The start page only forwards its visitors to another site. To audit that, start at {onward}"
    found = {reason for reasons in summary.reasons.values() for reason in reasons}
    yield from (hint for reason, hint in _BY_REASON.items() if reason in found)
    if Reason.TLS in summary.reasons.get(Verdict.UNVERIFIED, ()):
        yield "If a certificate's issuer is your own authority, name it with --ca-file."
    if summary.targets.get(Verdict.WARNING) and Verdict.WARNING not in verdicts_in(options.show):
        yield "To list the warnings, add --show broken,unverified,warning."
    if not summary.complete and summary.pages_read:
        yield (
            "Repeat the command to go on from here."
            if options.db
            else "With --db FILE, an audit that stops can resume."
        )


def _has_shells(result: AuditResult) -> bool:
    return any(url in result.site for url in result.store.documents.shells())


def _forwarded_to(result: AuditResult) -> str | None:
    start = result.store.targets.find(result.site.home)
    features = result.store.documents.features(start.id) if start else None
    return features.refresh if features and features.refresh and features.refresh not in result.site else None


def _lists_another_host(result: AuditResult) -> bool:
    return any(url.startswith(urls.WEB) and url not in result.site for url in result.store.targets.needing(Need.LISTED))
