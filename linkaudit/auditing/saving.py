"""Evaluating an audit whose crawl has ended, and saving its findings and history."""

import time

from linkaudit.checks.context import AuditContext, Mode
from linkaudit.core.errors import Exit
from linkaudit.results.evaluate import AuditResult, evaluate
from linkaudit.results.policy.history import changes_in, history_entries
from linkaudit.results.summary.model import Stop

_UNFINISHED = Stop("the audit is unfinished", Exit.FAILED)


def evaluate_and_save(
    context: AuditContext, stop: Stop | None, started: float, pages_read: int, pages_read_before: int
) -> AuditResult:
    store, database, record = context.store, context.store.database, context.record
    if context.mode == Mode.REPORT:
        stop = None if record.finished else _UNFINISHED
    result = evaluate(context, stop)
    summary = result.summary
    summary.seconds = round(time.monotonic() - started, 2)
    if context.mode == Mode.REPORT:
        summary.seconds = (record.summary or {}).get("seconds", 0.0)
    elif database.path:
        is_recheck = context.mode == Mode.RECHECK
        summary.has_no_results |= is_recheck and not summary.complete and pages_read == pages_read_before
        if summary.has_no_results and (stop is None or is_recheck or not pages_read):
            database.audits.delete(store.audit)
        else:
            store.results.save_problems()
            store.history.replace(history_entries(result))
            database.audits.finish(store.audit, summary.to_dict(), is_finished=stop is None)
            if stop is None:
                store.state.clear()
            database.audits.prune(store.audit, context.options.keep)
        database.connection.commit()
    if database.path and result.has_previous:
        summary.changes = changes_in(context)
    return result
