"""From the store to rows and a summary. This runs after the crawl, so the order of requests can't change a verdict."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker
from linkaudit.core import urls
from linkaudit.core.flags import Observed
from linkaudit.core.models import PROBLEMS, Verdict
from linkaudit.core.text import counted, listed
from linkaudit.core.urls.readable import brief
from linkaudit.core.urls.site import bare_host
from linkaudit.options.ignore_table import search_url
from linkaudit.results.duplicates import mark_repeats
from linkaudit.results.policy.ignore_list import IgnoreList
from linkaudit.results.policy.shrinkage import why_shrunk
from linkaudit.results.policy.since import removals, remove_old_problems
from linkaudit.results.policy.thresholds import Threshold
from linkaudit.results.rows import shown_verdicts
from linkaudit.results.scan import Scan
from linkaudit.results.sitemap_coverage import coverage_warnings
from linkaudit.results.summary.hints import hints_for
from linkaudit.results.summary.model import Stop, Summary
from linkaudit.results.summary.not_checked import not_checked
from linkaudit.results.summary.problems import ProblemGrouper
from linkaudit.results.summary.start import why_no_pages, why_start_failed

_PROBLEMS_KEPT = 200
_EXAMPLES = 3
_CAUSES_NAMED = 5
_UNSAFE_EXAMPLES = 5


@dataclass(frozen=True)
class AuditResult:
    """The rows themselves are in `context.store.results`."""

    context: AuditContext
    summary: Summary
    checker: LinkChecker
    threshold: Threshold
    ignores: IgnoreList
    scan: Scan
    stop: Stop | None  # why the crawl is incomplete
    unusable: str | None  # why it could not begin
    shrunk: str | None  # why it seems to have seen too little
    failed_pages: dict[str, str]  # the error of each page that could not be read, and is not ignored
    keeps: Callable[[str, str], bool] | None = None  # by page and target, if only some rows are shown

    @property
    def is_complete(self) -> bool:
        return not (self.stop or self.unusable or self.shrunk or self.failed_pages)

    @property
    def shown(self) -> frozenset[Verdict]:
        return shown_verdicts(self.context.options, self.summary)


def evaluate(context: AuditContext, stop: Stop | None) -> AuditResult:
    """Gives each link its verdict and suggestion."""
    store, site = context.store, context.site
    checker, ignores = LinkChecker(context, store.previous()), IgnoreList(context)
    scan = Scan(store, site, checker, context.options.show.union(PROBLEMS))  # the summary needs every problem
    summary = Summary(site.display(site.home), pages_read=scan.pages_read)
    summary.pages_unread = scan.left_unread()[0] + len(scan.failed_pages)
    summary.not_content_patterns = scan.largest_patterns()
    summary.unsafe_examples = scan.unsafe(_UNSAFE_EXAMPLES)
    sent = store.targets.received_since(context.record.started, observed=Observed.ACTS)
    summary.possible_changes = [target.url for target in sent]
    start_url, sitemap = context.record.options["url"], context.record.options["sitemap"]
    if start_url and start_url.startswith(urls.WEB) and bare_host(start_url) != site.host:
        summary.moved_from = start_url
    if sitemap and start_url and not site.aliases:  # an old site's sitemap is expected to differ from the new site
        read_every_page = not (stop or scan.has_gaps or summary.pages_unread or scan.has_excluded_pages)
        store.results.add_warnings(list(coverage_warnings(scan, sitemap, read_every_page)))
    if context.merge_base:
        if count := remove_old_problems(context, context.merge_base):
            summary.hints.append(f"--since leaves out {counted(count, 'problem')} that the change did not cause.")
        store.results.add_warnings(list(removals(context, context.merge_base)))
    elif context.options.since:
        summary.hints.append("Every link was checked: --since applies to files that git tracks, and not with a db.")
    if store.results.row_counts().keys() & {Verdict.BROKEN, Verdict.WARNING}:
        from linkaudit.suggest.suggester import Suggester  # it imports rapidfuzz

        summary.hints += Suggester(context, checker, scan.error_pages | scan.not_content).fill()
    unusable = None if stop else why_start_failed(scan)
    shrunk = None if stop or unusable else why_shrunk(context, scan)
    failed = {url: error for url, error in scan.failed_pages.items() if not ignores.reason(url, "")}
    result = AuditResult(context, summary, checker, Threshold(context), ignores, scan, stop, unusable, shrunk, failed)
    if context.options.ignore:
        store.results.set_ignored(ignores.reason_for_row)
        saw_all = result.is_complete and not (summary.pages_unread or context.merge_base)
        summary.stale_ignores = list(ignores.stale(saw_all))
    mark_repeats(context)
    return narrowed(result, on_pages(context.options.on)) if context.options.on else result


def on_pages(patterns: list[re.Pattern[str]]) -> Callable[[str, str], bool]:
    matches = cache(lambda page: any(search_url(pattern, page) for pattern in patterns))
    return lambda page, _: matches(page)


def narrowed(result: AuditResult, keeps: Callable[[str, str], bool]) -> AuditResult:
    """Hides the other rows in the store. The new summary has yet to be counted."""
    result.context.store.results.show_only(keeps)
    return replace(result, summary=replace(result.summary), threshold=Threshold(result.context), keeps=keeps)


def summarize(result: AuditResult) -> None:
    """Counts the rows that are left, and decides the exit status."""
    context, summary, scan, stop = result.context, result.summary, result.scan, result.stop
    count_rows(result)
    summary.not_checked = list(not_checked(context, scan, summary))
    if scan.unlinked:
        sources = {row.source_url for row in context.store.results.rows([Verdict.BROKEN], with_ignored=False)}
        summary.unlinked = sorted(sources & scan.unlinked)

    if not stop and (why := result.unusable or why_no_pages(context, scan, summary)):
        stop = Stop(why)
    if stop:
        summary.fail(stop)
        summary.has_no_results = not summary.pages_read
    elif result.shrunk:
        summary.fail(Stop(result.shrunk))
        summary.has_no_results = True
    elif result.failed_pages:
        summary.fail(Stop(_why_failed(result.failed_pages)))
    summary.hints += hints_for(context, result.checker, summary, is_unfinished=stop is not None)


def _why_failed(errors: dict[str, str]) -> str:
    pages = defaultdict[str, list[str]](list)
    for url in sorted(errors):
        pages[errors[url]].append(url)
    causes = [f"{listed(some, _EXAMPLES, brief)} ({error})" for error, some in pages.items()]
    named = causes[:_CAUSES_NAMED] + (["…"] if len(causes) > _CAUSES_NAMED else [])
    return f"{counted(len(errors), 'page')} of the site could not be read: {'; '.join(named)}"


def count_rows(result: AuditResult) -> None:
    summary, scan, threshold, context = result.summary, result.scan, result.threshold, result.context
    store = context.store
    grouper = ProblemGrouper(store, context.site, threshold, scan.error_pages)
    summary.problems, summary.problem_counts, summary.reasons = [], {}, {}
    summary.ignored_problems, summary.ignored_problem_count, summary.ignored = [], 0, 0
    for verdict in PROBLEMS:
        summary.problems += grouper.largest(verdict, _PROBLEMS_KEPT)
        summary.problem_counts[verdict.value] = grouper.count
        summary.reasons[verdict.value] = dict(grouper.reasons.most_common())
        if context.options.ignore:
            summary.ignored_problems += grouper.largest(verdict, _PROBLEMS_KEPT, ignored=True)
            summary.ignored_problem_count += grouper.count
            summary.ignored += grouper.reasons.total()
    others = scan.without_problems()
    summary.reasons[Verdict.SKIPPED.value] = {reason.value: count for reason, count in others.most_common() if reason}
    summary.targets = {verdict: sum(reasons.values()) for verdict, reasons in summary.reasons.items()}
    summary.targets[Verdict.OK.value] = others[None]
    summary.rows = store.results.row_counts()
    summary.statuses = store.targets.status_counts()
    threshold.apply(summary, store.results.totals(Verdict.BROKEN))
