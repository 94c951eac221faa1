"""Grouping rows by cause, so that a thousand rows with one cause don't bury the others."""

import heapq
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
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


@dataclass
class _Group:
    problem: Problem
    first: str  # target
    last: str

    def rank(self) -> tuple[int, ...]:
        """Private addresses first, then what fails the build, by how much one fix repairs."""
        one = self.problem
        urgency = one.reason == Reason.LOCAL_ADDRESS, one.reason in ALWAYS_LISTED, not one.exemption
        return *urgency, one.weight, one.is_new, one.pages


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
        groups = heapq.nlargest(most, self._groups(verdict, ignored), key=_Group.rank)
        for group in groups:
            one = group.problem
            one.pages, one.first_rows = results.pages_with(verdict, group.first, group.last, _ROWS_SHOWN, one.ignored)
            if one.added_pages:
                rows = [row for row in results.first_rows(verdict, one.target) if row.source_url in one.added_pages]
                one.pages, one.first_rows = len(rows), rows[:_ROWS_SHOWN]
        return [group.problem for group in sorted(groups, key=_Group.rank, reverse=True)]

    def _groups(self, verdict: Verdict, ignored: bool) -> Iterator[_Group]:
        def key(one: Problem) -> tuple[str | None, str, str | None]:
            """A new link is never listed among what is known."""
            return None if one.added_pages else self._cause(one), one.reason, one.exemption

        problems = (self._problem(verdict, total) for total in self._store.results.totals(verdict, ignored))
        for (shared, _, _), rest in groupby(problems, key):
            first = list(islice(rest, MANY))
            if len(first) < MANY or shared is None:
                for one in (*first, *rest):
                    self.count += 1
                    yield _Group(one, one.target, one.target)
                continue
            self.count += 1
            problem, last = replace(first[0], examples=[one.target for one in first[:_EXAMPLES]]), first[0]
            for last in chain(first[1:], rest):
                problem.targets += 1
                problem.weight += last.weight
                problem.is_new |= last.is_new
            problem.is_folder = "#" not in last.target
            common = os.path.commonprefix([first[0].target, last.target])  # noqa: RUF071
            problem.target = urls.folder_of(common) if problem.is_folder else shared
            problem.suggestion = _moved_to(problem.target, [*first, last]) if problem.is_folder else None
            yield _Group(problem, first[0].target, last.target)

    def _problem(self, verdict: Verdict, total: TargetTotal) -> Problem:
        self.reasons[total.reason] += 1
        threshold, target = self._threshold, total.target
        problem = Problem(verdict.value, total.reason, total.error, target, ignored=total.ignored, pages=total.pages)
        problem.suggestion, problem.is_guess = total.suggestion, bool(total.is_guess)
        problem.weight = total.pages.bit_length()
        if total.ignored:
            problem.exemption = f"{IGNORED}: {total.ignored}"
        elif verdict == Verdict.BROKEN:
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


def _moved_to(folder: str, totals: list[Problem]) -> str | None:
    """The folder in which most of these targets have their suggestions."""
    ends = ((total.suggestion or "", urls.folder_of(total.target.removeprefix(folder))) for total in totals)
    folders = Counter(urls.folder_of(url).removesuffix(inner) for url, inner in ends if url)
    return next((name for name, count in folders.most_common(1) if count * 2 > len(totals)), None)
