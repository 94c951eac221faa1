"""Grouping rows by cause, so that a thousand rows with one cause don't bury the others."""

import heapq
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby, islice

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


def _rank(problem: Problem) -> tuple[int, ...]:
    """Private addresses first, then what fails the build, by how much one fix repairs."""
    urgency = problem.reason == Reason.LOCAL_ADDRESS, problem.reason in ALWAYS_LISTED, not problem.exemption
    return *urgency, problem.weight, problem.is_new, problem.pages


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
        self.reasons, self.count, results = Counter(), 0, self._store.results
        problems = heapq.nlargest(most, self._grouped(verdict, ignored), key=_rank)
        for one in problems:
            one.pages, one.first_rows = results.pages_with(verdict, *one.span, _ROWS_SHOWN, one.ignored)
            if one.added_pages:
                rows = [row for row in results.first_rows(verdict, one.target) if row.source_url in one.added_pages]
                one.pages, one.first_rows = len(rows), rows[:_ROWS_SHOWN]
        return sorted(problems, key=_rank, reverse=True)

    def _grouped(self, verdict: Verdict, ignored: bool) -> Iterator[Problem]:
        def key(one: Problem) -> tuple[str | None, str, str | None]:
            """A new link is never listed among what is known."""
            return None if one.added_pages else self._cause(one), one.reason, one.exemption

        problems = map(self._problem, self._store.results.totals(verdict, ignored))
        for (shared, _, _), alike in groupby(problems, key):
            for problem in _merged_if_many(alike, shared):
                self.count += 1
                yield problem

    def _problem(self, total: TargetTotal) -> Problem:
        self.reasons[total.reason] += 1
        threshold, target = self._threshold, total.target
        problem = Problem(**vars(total), span=(target, target), weight=total.pages.bit_length())
        problem.is_guess = bool(total.is_guess)
        if total.ignored:
            problem.exemption = f"{IGNORED}: {total.ignored}"
        elif total.verdict == Verdict.BROKEN:
            problem.exemption = threshold.exemption(target, total.final_url, total.reason)
            problem.is_new = threshold.novelty.is_new(target)
            problem.added_pages = threshold.novelty.added(target) or frozenset()
        return problem

    def _cause(self, problem: Problem) -> str | None:
        """The page whose anchors are at fault, or the outermost folder in which nothing works."""
        url = self._site.from_display(problem.target)
        if url.startswith("file:"):
            return "file:"
        if problem.reason == Reason.INVALID_URL or not url.startswith(urls.WEB):
            return None
        if "#" in url:
            return urls.without_fragment(problem.target)
        folder = next(filter(self._nothing_works, urls.folders_above(url)), None)
        return folder and self._site.display(folder)

    def _nothing_works_under(self, folder: str) -> bool:
        working = list(islice(self._store.targets.working_under(self._site.local(folder)), _WORKING_SAMPLED))
        return all(target.id in self._error_pages for target in working)


def _merged_if_many(problems: Iterator[Problem], shared: str | None) -> Iterable[Problem]:
    first = list(islice(problems, MANY))
    if len(first) < MANY or shared is None:
        return chain(first, problems)
    problem, last = replace(first[0], examples=[one.target for one in first[:_EXAMPLES]]), first[0]
    for last in chain(first[1:], problems):
        problem.targets += 1
        problem.weight += last.weight
        problem.is_new |= last.is_new
    problem.span = (first[0].target, last.target)
    problem.is_folder = "#" not in last.target
    problem.target = urls.folder_of(os.path.commonprefix(problem.span)) if problem.is_folder else shared  # noqa: RUF071
    problem.suggestion = _moved_to(problem.target, [*first, last]) if problem.is_folder else None
    return [problem]


def _moved_to(folder: str, totals: list[Problem]) -> str | None:
    """The folder in which most of these targets have their suggestions."""
    ends = ((total.suggestion or "", urls.folder_of(total.target.removeprefix(folder))) for total in totals)
    folders = Counter(urls.folder_of(url).removesuffix(inner) for url, inner in ends if url)
    return next((name for name, count in folders.most_common(1) if count * 2 > len(totals)), None)
