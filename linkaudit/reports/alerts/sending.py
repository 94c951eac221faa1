"""Messages for each recipient who has news. What isn't delivered is kept for the next audit."""

import asyncio
import shlex
from datetime import datetime
from functools import partial
from io import BytesIO
from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.core.errors import Exit
from linkaudit.core.models import Verdict
from linkaudit.core.text import counted
from linkaudit.options import Options
from linkaudit.options.start import without_userinfo
from linkaudit.reports.alerts.message import as_text, body_of, title_of
from linkaudit.reports.alerts.recipients import REFUSED, Recipient, recipients_in
from linkaudit.reports.formats.html import HtmlExporter
from linkaudit.results.evaluate import AuditResult, on_pages
from linkaudit.results.policy.history import part_of
from linkaudit.results.policy.news import NewsFinder
from linkaudit.results.summary.model import Stop, Summary
from linkaudit.store.alerts import Alerts

_MOST_MESSAGES = 10  # to one recipient after one audit
_LARGEST_PAGE = 7 << 20  # mail servers often refuse 10 MB, and base64 adds a third


async def send_alerts(context: AuditContext, result: AuditResult | None, summary: Summary) -> None:
    connection, recipients = context.store.database.connection, recipients_in(context.options)
    if result is None:
        connection.rollback()  # what a failed crawl left half written
    alerts, why = Alerts(connection, context.record, [one.address for one in recipients]), summary.why
    is_interrupted = summary.stopped_with == Exit.INTERRUPTED
    finder = NewsFinder(result) if result and not summary.has_no_results else None
    site = str(context.start.folder) if summary.site.startswith("/") else summary.site
    heard: set[str] = set()
    for recipient in recipients:
        told, earlier_failure = alerts.get(recipient.address)
        links, told = finder.news_for(recipient.owners, told) if finder else ([], told)
        heard.update(told, (link.rows[0].target_url for link in links))
        failure, notes, pending = None if recipient.owners or is_interrupted else why, [], None
        if not recipient.owners:
            notes = [failure and f"The audit failed: {failure}", earlier_failure, summary.structural if links else None]
            pending = f"The audit of {datetime.now():%Y-%m-%d %H:%M} failed: {failure}" if failure else earlier_failure
        # Saved before the message is sent, so that the news outlives a process that is killed.
        alerts.set(recipient.address, told, pending)
        if is_interrupted or not (links or pending):
            continue
        page = _page_for(recipient, result) if result and links and recipient.takes_page else None
        title, number = title_of(site, links, bool(failure)), 1
        while number == 1 or (links and number <= _MOST_MESSAGES):
            heading = title if number == 1 else f"{title} (part {number})"
            footer = _footer(context, summary, recipient, bool(page))
            body, count = body_of([*filter(None, notes)], links, footer, partial(recipient.has_room_for, heading))
            cause = await asyncio.to_thread(recipient.send, heading, body, page)
            if cause and page and cause.startswith(f"{REFUSED} 5"):  # some servers take no HTML attachment
                page = None
                continue
            if cause:
                message = f"can't send the alert to {recipient.name}: {cause}. It will go out with the next audit"
                summary.fail(Stop(message))
                break
            told |= {link.rows[0].target_url: link.once_told for link in links[:count]}
            alerts.set(recipient.address, told, None)
            summary.alerts += [recipient.name] * (number == 1)
            links, notes, page, number = links[count:], [], None, number + 1
    if context.options.notify:
        alerts.forget_former_failures()
    elif result and finder:
        targets = (link.rows[0].target_url for link in finder.news_for((), {})[0])
        if unheard := sum(one not in heard and result.threshold.novelty.is_new(one) for one in targets):
            summary.hints.append(f"No owner was told of {counted(unheard, 'new broken link')}. Add --notify for those.")


def send_failure(options: Options, why: str) -> None:
    """For an audit that could not begin."""
    title = title_of(without_userinfo(options.url or options.sitemap or ""), [], has_failed=True)
    for recipient in recipients_in(options):
        if not recipient.owners:
            recipient.send(title, as_text(f"The audit failed: {why}"))


def _page_for(recipient: Recipient, result: AuditResult) -> bytes | None:
    """An owner's has only their pages."""
    results, patterns = result.context.store.results, [one for owner in recipient.owners for one in owner.on]
    exporter = HtmlExporter(file := BytesIO(), part_of(result, on_pages(patterns)) if patterns else result)
    exporter.start_exporting()
    for row in results.rows(result.shown | {Verdict.BROKEN}):
        exporter.export_item(row)
    exporter.finish_exporting()
    if patterns:
        results.show_only(lambda *_: True)
    return file.getvalue() if file.tell() <= _LARGEST_PAGE else None


def _footer(context: AuditContext, summary: Summary, recipient: Recipient, has_page: bool) -> str:
    if summary.has_no_results:
        return ""
    if context.options.report_url:
        return f"Report: {context.options.report_url}"
    if has_page:
        return "The report is attached. Open it in a browser."
    if summary.reports:
        return "\n".join(f"Report: {uri if '://' in uri else Path(uri).absolute()}" for uri in summary.reports)
    pages = [word for owner in recipient.owners for pattern in owner.on for word in ("--on", pattern.pattern)]
    return f"Report: {shlex.join(['linkaudit', 'report', str(context.store.database.path), *pages])}"
