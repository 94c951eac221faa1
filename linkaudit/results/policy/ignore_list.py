"""Which rows the `[[ignore]]` tables set aside, and which of the tables have no effect."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from linkaudit.checks.context import AuditContext
from linkaudit.core.regex_index import RegexIndex
from linkaudit.core.rows import Row
from linkaudit.options.ignore_table import IgnoreEntry, by_name


class IgnoreList:
    def __init__(self, context: AuditContext) -> None:
        self._site = context.site
        self._targets = context.store.targets
        self._entries = context.options.ignore
        self._today = date.today()
        entries = enumerate(self._entries)
        self._index = RegexIndex((pattern, (index, one)) for index, one in entries for pattern in one.url.patterns)
        self._used: set[int] = set()
        self._for_target = lru_cache(maxsize=10_000)(self._entries_for)

    def reason(self, target: str, page: str) -> str | None:
        return next((entry.note for _, entry in self._matching(target, page)), None)

    def reason_for_row(self, row: Row) -> str | None:
        self._used.update(index for index, _ in self._matching(row.target_url, row.source_url))
        return self.reason(row.target_url, row.source_url)

    def stale(self, saw_everything: bool) -> Iterator[tuple[str, str]]:
        """The url of each entry that has expired or matched no row, and which of the two."""
        if saw_everything and len(self._used) < sum(not self._has_expired(entry) for entry in self._entries):
            self._keep_entries_of_unchecked()
        for index, entry in enumerate(self._entries):
            if self._has_expired(entry):
                yield entry.url.text, f"expired on {entry.until}"
            elif saw_everything and index not in self._used:
                yield entry.url.text, "matches nothing"

    def _keep_entries_of_unchecked(self) -> None:
        """An entry for a link that was skipped, as with skip_external, may still be needed."""
        for target in self._targets.all():
            if not target.was_requested:
                self._used.update(index for index, _ in self._entries_for(self._site.display(target.url)))

    def _has_expired(self, entry: IgnoreEntry) -> bool:
        return entry.until is not None and entry.until < self._today

    def _matching(self, target: str, page: str) -> Iterator[tuple[int, IgnoreEntry]]:
        for index, entry in self._for_target(target):
            if not entry.on or any(matcher.matches(page, self._home_of(page)) for matcher in entry.on):
                yield index, entry

    def _entries_for(self, target: str) -> list[tuple[int, IgnoreEntry]]:
        entries, home = dict(self._index.candidates(target, by_name(target))).items(), self._home_of(target)
        return [(index, one) for index, one in entries if not self._has_expired(one) and one.url.matches(target, home)]

    def _home_of(self, url: str) -> str | None:
        return self._site.home if self._site.owns(self._site.from_display(url)) else None
