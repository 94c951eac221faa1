"""Grouping rows by cause, so that a thousand rows with one cause don't bury the others."""

import heapq
import os
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice

from linkaudit.core import urls
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.urls.site import Site
from linkaudit.results.policy.thresholds import Threshold
from linkaudit.results.summary.model import IGNORED, Problem
from linkaudit.store import Store
from linkaudit.store.results import TargetTotal

# The summary lists these warnings whatever `show` says: each is a risk, or what the user's options asked about.
ALWAYS_LISTED = (
    *(Reason.LOCAL_ADDRESS, Reason.TRAP, Reason.UNREADABLE, Reason.ORPHAN, Reason.NOT_IN_SITEMAP),
    *(Reason.REDIRECT_CHAIN, Reason.TEMPORARY_REDIRECT, Reason.REDIRECT_TO_HOME, Reason.REMOVED),
)
MANY = 5  # targets with one cause that make a group
_ROWS_SHOWN = 3
_EXAMPLES = 3
_WORKING_SAMPLED = 50


class ProblemGrouper:
    def __init__(self, store: Store, site: Site, threshold: Threshold, error_pages: set[int]) -> None:
        self._store = store
        self._site = site
        self._threshold = threshold
        self._error_pages = error_pages
        self._nothing_works = lru_cache(maxsize=1024)(self._nothing_works_under)
        self.reasons: Counter[str] = Counter()  # distinct targets, in the verdict that was grouped last
        self.count = 0

    def largest(self, verdict: Verdict, most: int, ignored: bool = False) -> list[Problem]:
        """Private addresses first, then what fails the build, by the number of pages."""
        self.reasons, self.count = Counter(), 0

        def weight(entry: tuple[Problem, str, str]) -> tuple[bool, bool, bool, int]:
            one = entry[0]
            return one.reason == Reason.LOCAL_ADDRESS, one.reason in ALWAYS_LISTED, not one.exemption, one.pages

        entries = heapq.nlargest(most, self._problems(verdict, ignored), key=weight)
        for problem, first, last in entries:
            problem.pages, problem.first_rows = self._store.results.pages_with(
                verdict, first, last, _ROWS_SHOWN, problem.ignored
            )
            if problem.added_pages:
                added = self._threshold.baseline.added_pages(first)
                rows = self._store.results.first_rows(verdict, first, -1)
                problem.pages = len(added)
                problem.first_rows = [row for row in rows if row.source_url in added][:_ROWS_SHOWN]
        return [problem for problem, _, _ in sorted(entries, key=weight, reverse=True)]

    def _problems(self, verdict: Verdict, ignored: bool) -> Iterator[tuple[Problem, str, str]]:
        def key(total: TargetTotal) -> tuple[str | None, str, str | None]:
            """What is new to the baseline is never listed among what it knows."""
            shared, reason = self._cause(total)
            return None if self._added_pages(verdict, total) else shared, reason, self._exemption(verdict, total)

        for (shared, reason, _), group in groupby(self._store.results.totals(verdict, ignored), key):
            first = list(islice(group, MANY))
            if len(first) < MANY or shared is None:
                for total in (*first, *group):
                    yield self._problem(verdict, total), total.target, total.target
                continue
            problem, last = self._problem(verdict, first[0]), first[0]
            for last in (*first[1:], *group):
                problem.targets += 1
                problem.pages += last.pages
            self.reasons[reason] += problem.targets - 1
            problem.examples = [total.target for total in first[:_EXAMPLES]]
            problem.is_folder = "#" not in last.target
            common = os.path.commonprefix([first[0].target, last.target])  # noqa: RUF071
            problem.target = urls.folder_of(common) if problem.is_folder else shared
            problem.suggestion = _moved_to(problem.target, [*first, last]) if problem.is_folder else None
            yield problem, first[0].target, last.target

    def _problem(self, verdict: Verdict, total: TargetTotal) -> Problem:
        self.count += 1
        self.reasons[total.reason] += 1
        problem = Problem(
            verdict.value, total.reason, total.error, total.target, ignored=total.ignored, pages=total.pages
        )
        problem.suggestion, problem.exemption = total.suggestion, self._exemption(verdict, total)
        problem.is_guess, problem.added_pages = bool(total.is_guess), self._added_pages(verdict, total)
        return problem

    def _added_pages(self, verdict: Verdict, total: TargetTotal) -> int:
        counts = verdict == Verdict.BROKEN and not total.ignored
        return len(self._threshold.baseline.added_pages(total.target)) if counts else 0

    def _exemption(self, verdict: Verdict, total: TargetTotal) -> str | None:
        if total.ignored:
            return f"{IGNORED}: {total.ignored}"
        if verdict != Verdict.BROKEN:
            return None
        return self._threshold.exemption(total.target, total.final_url, total.reason)

    def _cause(self, total: TargetTotal) -> tuple[str | None, str]:
        """The page whose anchors are at fault, or the outermost folder in which nothing works."""
        url = self._site.from_display(total.target)
        if url.startswith("file:"):
            return "file:", total.reason
        if total.reason == Reason.INVALID_URL or not url.startswith(urls.WEB):
            return None, total.reason
        if "#" in url:
            return urls.without_fragment(total.target), total.reason
        folder = next(filter(self._nothing_works, urls.folders_above(url)), None)
        return folder and self._site.display(folder), total.reason

    def _nothing_works_under(self, folder: str) -> bool:
        working = list(islice(self._store.targets.working_under(self._site.local(folder)), _WORKING_SAMPLED))
        return all(target.id in self._error_pages for target in working)


def _moved_to(folder: str, totals: list[TargetTotal]) -> str | None:
    """The folder in which most of these targets have their suggestions."""
    ends = ((total.suggestion or "", urls.folder_of(total.target.removeprefix(folder))) for total in totals)
    folders = Counter(urls.folder_of(url).removesuffix(inner) for url, inner in ends if url)
    return next((name for name, count in folders.most_common(1) if count * 2 > len(totals)), None)
