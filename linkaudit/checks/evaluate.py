"""All that an audit found: rows in the store's results, and a summary of them."""

from __future__ import annotations

from collections.abc import Iterator

from linkaudit.checks.hints import hints_for
from linkaudit.checks.history import HistoryBuilder
from linkaudit.checks.links import MIN_FAILED_AUDITS, LinkChecker
from linkaudit.checks.problems import ProblemGrouper
from linkaudit.checks.scan import Scan
from linkaudit.checks.shrinkage import why_shrunk
from linkaudit.checks.sitemap_coverage import SitemapCoverage
from linkaudit.checks.start import start_fault
from linkaudit.checks.suggest.suggester import Suggester
from linkaudit.checks.summary import Stop, Summary
from linkaudit.checks.thresholds import Threshold
from linkaudit.core import urls
from linkaudit.core.errors import Exit
from linkaudit.core.models import PROBLEMS, Reason, Verdict
from linkaudit.core.options import Options
from linkaudit.core.options.stored import has_same_credential_names, has_same_scope
from linkaudit.core.options.values import verdicts_in
from linkaudit.core.site import Site, bare_host
from linkaudit.store import Store
from linkaudit.store.audits import AuditRecord
from linkaudit.store.history import HistoryEntry
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

_PROBLEMS_KEPT = 200
_UNREAD_EXAMPLES = 3
_UNSAFE_EXAMPLES = 5


class AuditResult:
    def __init__(
        self,
        store: Store,
        record: AuditRecord,
        site: Site,
        options: Options,
        baseline: frozenset[str],
        stop: Stop | None,
    ) -> None:
        self.store = store
        self.record = record
        self.site = site
        self._options = options
        self.previous = store.previous()
        failing_since = self.previous.history.failing_since(MIN_FAILED_AUDITS - 1) if self.previous else {}
        self.checker = LinkChecker(store, site, options, failing_since, record)
        self.threshold = Threshold(site, options, baseline)
        self.scan = scan = Scan(store, site, self.checker, verdicts_in(options.show) | set(PROBLEMS))
        self.summary = summary = Summary(site.shown(site.home), pages_read=scan.pages_read)
        summary.pages_unread, summary.unread_examples = scan.unread(_UNREAD_EXAMPLES)
        summary.unsafe_examples = scan.unsafe(_UNSAFE_EXAMPLES)
        self.read_every_page = not (stop or scan.has_gaps or summary.pages_unread)  # every page of the site was read
        self._compare_with_sitemap()
        Suggester(store, site, scan.error_pages).fill()
        self._count()
        self._conclude(stop)
        summary.hints = list(hints_for(self, options))

    def _compare_with_sitemap(self) -> None:
        """An old site's sitemap is expected to differ from the new site."""
        sitemap = self.record.options["sitemap"]
        if sitemap and self._options.url and not self.site.aliases:
            coverage = SitemapCoverage(self.store, self.site, self.checker, self.scan.row_maker, self.scan.url_id_of)
            read_every_page = self.read_every_page and not self.scan.has_excluded_pages
            self.store.results.add_warnings(list(coverage.rows(sitemap, self.scan.error_pages, read_every_page)))

    def _count(self) -> None:
        summary = self.summary
        grouper = ProblemGrouper(self.store, self.site, self.threshold, self.scan.error_pages)
        for verdict in PROBLEMS:
            summary.problems += grouper.largest(verdict, _PROBLEMS_KEPT)
            summary.problem_counts[verdict.value] = grouper.count
            summary.reasons[verdict.value] = dict(grouper.reasons.most_common())
        others = self.scan.without_problems()
        summary.reasons[Verdict.SKIPPED.value] = {
            reason.value: count for reason, count in others.most_common() if reason
        }
        summary.targets = {verdict: sum(reasons.values()) for verdict, reasons in summary.reasons.items()}
        summary.targets[Verdict.OK.value] = others[None]
        summary.rows = self.store.results.row_counts()
        summary.statuses = self.store.targets.status_counts()
        self.threshold.apply(summary, self.store.results.totals(Verdict.BROKEN))

    def _conclude(self, stop: Stop | None) -> None:
        summary, typed = self.summary, self.record.options["url"]
        if typed and typed.startswith(urls.WEB) and bare_host(typed) != self.site.host:
            summary.moved_from = typed
        fault = start_fault(self.store, self.checker)
        has_only_dead_entries = self._options.sitemap and self.scan.has_site_entry and summary.targets[Verdict.BROKEN]
        if not (fault or summary.pages_read or has_only_dead_entries):
            fault = self._why_no_pages()
        if stop or fault:
            summary.fail(stop or Stop(str(fault), Exit.FAILED))
        summary.has_no_results = not summary.complete and not summary.pages_read
        if (
            summary.complete
            and not (self._options.allow_shrink or self.record.finished)
            and (why := why_shrunk(self.store, self.record, self.checker, summary.pages_read))
        ):
            summary.fail(Stop(why, Exit.FAILED))
            summary.has_no_results = True

    def _why_no_pages(self) -> str:
        if self.site.is_folder:
            return "the folder has no HTML file that the options let us read"
        if not self.scan.has_site_entry:
            return f"the sitemap has no entry on {self.site.host}; if it lists another host, give that as the url"
        is_disallowed = Reason.ROBOTS in self.summary.reasons[Verdict.SKIPPED]
        return (
            "none of the sitemap's pages could be read" + "; if the site is yours, add --ignore-robots" * is_disallowed
        )

    def entries(self) -> Iterator[HistoryEntry]:
        earlier = self.store.database.audits.before(self.record)
        is_comparable = earlier is not None and has_same_scope(earlier.options, self.record.options)
        read_every_page = self.read_every_page and self.summary.complete and is_comparable
        builder = HistoryBuilder(
            self.store, self.site, self.checker, lambda id_: bool(self.scan.is_linked[id_]), read_every_page
        )
        # Without the login, pages lack the links that only its holder sees.
        has_login = (
            earlier is None
            or has_same_credential_names(earlier.options, self.record.options)
            or not earlier.options["has_login"]
        )
        may_fix = has_login and not self.store.state.get(LOGIN_EXPIRED_SINCE)
        return builder.entries(self.previous, self.record.started, may_fix)
