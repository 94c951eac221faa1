"""Which broken links a recipient of alerts has yet to hear of."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.options.owners import Owner
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.policy.templates import FEW_PAGES, Templates
from linkaudit.results.summary.model import BASELINE
from linkaudit.store.history import BROKEN, Change

_ROWS_KEPT = 3


class NewLink(NamedTuple):
    pages: int
    first_rows: list[Row]


class News(NamedTuple):
    links: list[NewLink]  # those on most pages first
    told_before: dict[str, float]
    told_after: dict[str, float]  # once the links are delivered


class NewsFinder:
    def __init__(self, result: AuditResult) -> None:
        self._result = result
        self._store = result.context.store
        self._templates = Templates(result.context)
        self._templates_with = lru_cache(maxsize=256)(self._find_templates)
        entries = self._store.history.all()
        self._broken = [(one.target_url, one.first_seen, one.change) for one in entries if one.change in BROKEN]

    def news_for(self, owners: Sequence[Owner], told: dict[str, float] | None) -> News:
        """With no `owners`, for the main address. A new recipient is told what is new in this audit."""
        is_owned = cache(lambda page: not owners or any(owner.has(page) for owner in owners))
        news = News([], {}, {})
        for target, first_seen, change in self._broken:
            was_told = told.get(target) == first_seen if told is not None else change == Change.UNCHECKED
            rows = [] if was_told else self._store.results.open_rows(Verdict.BROKEN, target)
            own = [row for row in rows if is_owned(row.source_url)]
            if was_told or (own and told is None and change == Change.STILL):
                news.told_before[target] = news.told_after[target] = first_seen
            elif own:
                news.told_after[target] = first_seen
                shared = self._from_templates(target, {row.source_url for row in own}) if owners else set()
                if new := [row for row in own if row.source_url not in shared and not self._is_in_baseline(row)]:
                    news.links.append(NewLink(len(new), new[:_ROWS_KEPT]))
        news.links.sort(key=lambda link: -link.pages)
        return news

    def _is_in_baseline(self, row: Row) -> bool:
        return self._result.threshold.row_exemption(row, self._result.summary) == BASELINE

    def _from_templates(self, target: str, pages: set[str]) -> set[str]:
        """The same link on a few pages of one owner, and nowhere else, is taken to be that owner's."""
        return set().union(*(one for one in self._templates_with(target) if len(one) >= FEW_PAGES or one - pages))

    def _find_templates(self, target: str) -> list[set[str]]:
        """The pages of each template that links to the target."""
        groups = self._templates.copies(self._store.results.first_rows(Verdict.BROKEN, target, -1))
        return [{row.source_url for row in self._templates.inherited(copies, copies)} for copies in groups]
