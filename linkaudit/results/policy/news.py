"""Which broken links a recipient of alerts has yet to hear of."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.options.tables import Owner
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.policy.novelty import FEW_PAGES, includes
from linkaudit.store.alerts import Told


class NewLink(NamedTuple):
    rows: list[Row]  # of one target
    history_note: str | None
    is_in_template: bool
    once_told: tuple[float, list[str]]  # its value in `Told`


class NewsFinder:
    def __init__(self, result: AuditResult) -> None:
        self._novelty, results = result.threshold.novelty, result.context.store.results
        self._history = result.context.store.history.by_target()
        self._rows = {target: results.first_rows(Verdict.BROKEN, target, only_open=True) for target in self._history}
        self._templates_with = cache(self._find_templates)

    def news_for(self, owners: Sequence[Owner], told: Told) -> tuple[list[NewLink], Told]:
        """The links, those on most pages first, and what needs no telling. No `owners` means the main address."""
        is_owned = cache(lambda page: not owners or any(owner.has(page) for owner in owners))
        links, known = list[NewLink](), Told()
        for target, entry in self._history.items():
            first_seen, before = told.get(target, (None, []))
            rows = [row for row in self._rows[target] if is_owned(row.source_url)]
            pages, added = {row.source_url for row in rows}, None
            if first_seen == entry.first_seen and not entry.ignored:  # or else it has broken again
                added = self._novelty.pages_beyond(before, rows)
                pages.update(set(before).intersection(entry.sources))
                known[target] = (first_seen, sorted(pages - added))
            shared = self._from_templates(target, pages) if owners and rows else set()
            rows = [row for row in rows if includes(added, row.source_url) and row.source_url not in shared]
            if rows := [row for row in rows if includes(self._novelty.beyond_baseline(target), row.source_url)]:
                is_in_template = any(len(one) >= max(FEW_PAGES, len(rows)) for one in self._templates_with(target))
                note = entry.history_note(rows[0].reason)
                links.append(NewLink(rows, note, is_in_template, (entry.first_seen, sorted(pages))))
        return sorted(links, key=lambda link: -len(link.rows)), known

    def _from_templates(self, target: str, pages: set[str]) -> set[str]:
        """The same link on a few pages of one owner, and nowhere else, is taken to be that owner's."""
        return set().union(*(one for one in self._templates_with(target) if len(one) >= FEW_PAGES or one - pages))

    def _find_templates(self, target: str) -> list[set[str]]:
        """The pages of each template that links to the target."""
        templates, rows = self._novelty.templates, self._rows[target]
        return [{row.source_url for row in templates.inherited(one, one)} for one in templates.copies(rows)]
