"""Which rows the `[[ignore]]` tables set aside, and which of the tables have no effect."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from linkaudit.checks.context import AuditContext
from linkaudit.core.regex_index import RegexIndex
from linkaudit.core.rows import Row
from linkaudit.options.ignore_table import by_name


class IgnoreList:
    def __init__(self, context: AuditContext) -> None:
        self._site = context.site
        self._targets = context.store.targets
        self._entries = context.options.ignore
        today, entries = date.today(), enumerate(self._entries)
        self._current = {index: one for index, one in entries if one.until is None or one.until >= today}
        self._unused = set(self._current)
        self._index = RegexIndex((regex, index) for index, one in self._current.items() for regex in one.url.patterns)
        self._for_target = lru_cache(maxsize=10_000)(self._entries_for)

    def reason(self, target: str, page: str) -> str | None:
        return next((self._entries[index].note for index in self._matching(target, page)), None)

    def reason_for_row(self, row: Row) -> str | None:
        self._unused.difference_update(self._matching(row.target_url, row.source_url))
        return self.reason(row.target_url, row.source_url)

    def stale(self, saw_everything: bool) -> Iterator[tuple[str, str]]:
        """The url of each entry that has expired or matched no row, and which of the two."""
        # An entry for a link that was skipped, as with skip_external, may still be needed.
        for target in self._targets.all() if saw_everything and self._unused else ():
            if not target.was_requested:
                self._unused.difference_update(self._entries_for(self._site.display(target.url)))
        for index, entry in enumerate(self._entries):
            if index not in self._current:
                yield entry.url.text, f"expired on {entry.until}"
            elif saw_everything and index in self._unused:
                yield entry.url.text, "matches nothing"

    def _matching(self, target: str, page: str) -> Iterator[int]:
        for index in self._for_target(target):
            if not (pages := self._entries[index].on) or any(one.matches(page, self._home_of(page)) for one in pages):
                yield index

    def _entries_for(self, target: str) -> list[int]:
        candidates, home = dict.fromkeys(self._index.candidates(target, by_name(target))), self._home_of(target)
        return [index for index in candidates if self._entries[index].url.matches(target, home)]

    def _home_of(self, url: str) -> str | None:
        return self._site.home if self._site.owns(self._site.from_display(url)) else None
