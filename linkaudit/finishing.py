"""What happens once the crawl has ended, step by step."""

from collections.abc import Iterator

from linkaudit.auditing.one_url import about_url
from linkaudit.auditing.saving import save
from linkaudit.core.rows import Row
from linkaudit.crawl.controller import Crawl
from linkaudit.reports.pages import write_pages
from linkaudit.reports.terminal.patch import print_patch
from linkaudit.results.evaluate import evaluate, summarize
from linkaudit.results.sources import use_sources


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
