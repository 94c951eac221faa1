"""One message for each recipient who has news. What isn't delivered is kept for the next audit."""

import asyncio
import shlex
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.core.errors import Exit
from linkaudit.core.text import counted
from linkaudit.options import Options
from linkaudit.options.paths import without_userinfo
from linkaudit.reports.alerts.message import body_of, title_of
from linkaudit.reports.alerts.recipients import Recipient, recipients_in
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.policy.news import NewLink, NewsFinder
from linkaudit.results.summary.model import Stop, Summary
from linkaudit.store.alerts import Alerts, AlertState
from linkaudit.store.database import StoreError

_ROOM_FOR_ESCAPES = 0.85


async def send_alerts(context: AuditContext, result: AuditResult | None, summary: Summary) -> None:
    database, recipients = context.store.database, recipients_in(context.options)
    if result is None:
        database.connection.rollback()  # what a failed crawl left half written
    alerts, why = Alerts(database.connection, context.record), summary.why
    is_interrupted = summary.stopped_with == Exit.INTERRUPTED
    finder = NewsFinder(result) if result and not summary.has_no_results else None
    site = str(context.start.folder) if summary.site.startswith("/") else summary.site
    heard: set[str] = set()
    for recipient in recipients:
        state = AlertState()
        with suppress(StoreError):  # if the database is what failed, the message must still go out
            state = alerts.get(recipient.name)
        news = finder and finder.news_for(recipient.owners, state.told)
        links, failure = news.links if news else [], None if recipient.owners or is_interrupted else why
        notes = [failure and f"The audit failed: {failure}", state.failure]
        notes += [summary.structural] if links and not recipient.owners else []
        heard.update(link.first_rows[0].target_url for link in links)
        # Saved before the message is sent, so that the news outlives a process that is killed.
        pending = f"The audit of {datetime.now():%Y-%m-%d %H:%M} failed: {failure}" if failure else state.failure
        with suppress(StoreError):
            alerts.set(recipient.name, AlertState(news.told_before if news else state.told, pending))
        if is_interrupted:
            continue
        if links or pending:
            title, footer = title_of(site, links, bool(failure)), _footer(context, summary, recipient)
            if cause := await asyncio.to_thread(_send, recipient, title, notes, links, footer):
                message = f"can't send the alert to {recipient.name}: {cause}. It will go out with the next audit"
                summary.fail(Stop(message, Exit.FAILED))
                continue
            summary.alerts.append(recipient.name)
        with suppress(StoreError):
            alerts.set(recipient.name, AlertState(news.told_after if news else state.told))
    if finder and not context.options.notify:
        unheard = sum(link.first_rows[0].target_url not in heard for link in finder.news_for((), None).links)
        if unheard:
            summary.hints.append(f"No owner was told of {counted(unheard, 'new broken link')}. Add --notify for those.")


def send_failure(options: Options, why: str) -> None:
    """For an audit that could not begin."""
    title = title_of(without_userinfo(options.url or options.sitemap or ""), [], has_failed=True)
    for recipient in recipients_in(options):
        if not recipient.owners:
            _send(recipient, title, [f"The audit failed: {why}"], [], "")


def _send(recipient: Recipient, title: str, notes: list[str | None], links: list[NewLink], footer: str) -> str | None:
    length = int(recipient.service.body_maxlen * _ROOM_FOR_ESCAPES) - len(title)
    return recipient.send(title, body_of(list(filter(None, notes)), links, footer, length))


def _footer(context: AuditContext, summary: Summary, recipient: Recipient) -> str:
    if summary.has_no_results:
        return ""
    if context.options.report_url:
        return f"Report: {context.options.report_url}"
    if summary.reports:
        return "\n".join(f"Report: {uri if '://' in uri else Path(uri).absolute()}" for uri in summary.reports)
    pages = [word for owner in recipient.owners for pattern in owner.on for word in ("--on", pattern.pattern)]
    return f"Report: {shlex.join(['linkaudit', 'report', str(context.store.database.path), *pages])}"
