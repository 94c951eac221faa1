"""Judging an audit whose crawl has ended, and noting the result in its database."""

from __future__ import annotations

import time

from linkaudit.checks.evaluate import AuditResult
from linkaudit.checks.summary import INTERRUPTED, Stop
from linkaudit.core.errors import Exit
from linkaudit.crawl.controller import Audit
from linkaudit.crawl.resume import Mode
from linkaudit.reports.pages import write_pages

_UNFINISHED = Stop("the audit is unfinished", Exit.FAILED)


def conclude(audit: Audit) -> AuditResult:
    session = audit.session
    stop = _stop_of(audit)
    audit.commit(is_last=True)
    audit.free_caches()
    result = AuditResult(audit.store, session.record, audit.site, audit.options, session.baseline, stop)
    summary = result.summary
    summary.seconds = round(time.monotonic() - audit.began, 2)
    if session.mode == Mode.REPORT:
        summary.seconds = (session.record.summary or {}).get("seconds", 0.0)
    elif audit.store.database.path:
        if session.mode == Mode.RECHECK and not summary.complete and not summary.has_no_results:
            summary.has_no_results = audit.budget.pages_read == audit.pages_read_before
        _keep(audit, result, is_finished=stop is None)
    if audit.store.database.path and result.previous:
        summary.changes = audit.store.history.changes()
    if audit.options.pages_out and not summary.has_no_results:
        write_pages(audit.options.pages_out, result, audit.options.allow_shrink)
    return result


def _stop_of(audit: Audit) -> Stop | None:
    if audit.session.mode == Mode.REPORT:
        return None if audit.session.record.finished else _UNFINISHED
    if cause := audit.hosts.site.given_up:
        return audit.stop or Stop(f"the site began refusing us: {cause.error}", Exit.FAILED)
    return audit.stop or (None if audit.is_done else INTERRUPTED)


def _keep(audit: Audit, result: AuditResult, is_finished: bool) -> None:
    store, database = audit.store, audit.store.database
    if result.summary.has_no_results and (
        is_finished or audit.session.mode == Mode.RECHECK or not audit.budget.pages_read
    ):
        database.audits.delete(store.audit)
    else:
        store.results.keep_problems()
        store.history.replace(result.entries())
        database.audits.conclude(store.audit, result.summary.to_dict(), is_finished)
        if is_finished:
            store.state.clear()
        database.audits.prune(store.audit, audit.options.keep)
    database.commit()
