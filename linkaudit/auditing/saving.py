"""Saving an audit's findings and history, once it is evaluated."""

import time

from linkaudit.checks.context import Mode
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.policy.history import Comparison, add_history
from linkaudit.store.state import APPLICATIONS


def save(result: AuditResult, started: float, pages_read: int, pages_read_before: int) -> None:
    context, summary, stop = result.context, result.summary, result.stop
    store, database, record = context.store, context.store.database, context.record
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
            store.history.replace(Comparison(result).entries())
            database.audits.finish(store.audit, summary.to_dict(), is_finished=stop is None)
            if stop is None:
                applications = store.state.get(APPLICATIONS)  # a report or a recheck needs them
                store.state.clear()
                if applications:
                    store.state.set(APPLICATIONS, applications)
            database.audits.prune(store.audit, context.options.keep)
        database.connection.commit()
    if database.path and not summary.has_no_results:
        add_history(result)
