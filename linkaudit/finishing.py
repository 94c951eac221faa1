"""What happens once the crawl has ended, step by step."""

import time
from collections.abc import Iterator

from linkaudit.auditing.one_url import about_url
from linkaudit.checks.context import AuditContext, Mode
from linkaudit.core.rows import Row
from linkaudit.crawl.controller import Crawl
from linkaudit.reports.pages import write_pages
from linkaudit.reports.terminal.patch import print_patch
from linkaudit.results.evaluate import AuditResult, evaluate, summarize
from linkaudit.results.policy.history import Comparison, add_history
from linkaudit.results.summary.model import Summary


def finish(crawl: Crawl) -> Iterator[Row]:
    """Returns the rows for the pipelines."""
    context, stop = crawl.context, crawl.end()
    result = evaluate(context, stop)
    use_sources(context, result.summary, result.is_complete)  # source lines, --fix and --diff
    summarize(result)
    save(result, crawl.started, crawl.pages_read, crawl.pages_read_before)
    if context.options.recheck_url and not result.summary.has_no_results:
        result = about_url(result)
    crawl.result, summary = result, result.summary
    if context.options.pages_out and not summary.has_no_results:
        write_pages(context.options.pages_out, result)
    if summary.fixes and summary.fixes.are_pending:
        print_patch(summary.fixes)
    return context.store.results.occurrences(result.shown)


def use_sources(context: AuditContext, summary: Summary, is_complete: bool) -> None:
    options, results = context.options, context.store.results
    if not ((context.folder or options.source) and results.row_counts()):
        return
    from linkaudit.fix.fixes import Fixer  # these import rapidfuzz
    from linkaudit.fix.replacements import Replacer

    replacer = Replacer(context)
    if not results.set_sources(replacer.locator.line_of) and context.source:
        summary.hints.append("No link was found in --source. Is it the right folder, and is the build up to date?")
    if (options.fix or options.diff) and not is_complete:
        summary.hints.append("Nothing is fixed after an incomplete audit, which may have missed the right address.")
    elif options.fix or options.diff:
        summary.fixes = Fixer(context, replacer).run()
        home = context.store.features_at(context.site.home)
        if summary.fixes.changes and not options.source and home and home.generator:
            summary.hints.append("The next build will overwrite these pages. To fix their source, add --source FOLDER.")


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
                store.state.clear()
            database.audits.prune(store.audit, context.options.keep)
        database.connection.commit()
    if database.path and not summary.has_no_results:
        add_history(result)
