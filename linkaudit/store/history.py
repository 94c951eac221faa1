"""Each broken target of one audit, compared with the audit before."""

import json
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from linkaudit.store.encoding import loads
from linkaudit.store.table import AuditTable


class Change(StrEnum):
    NEW = "new"
    FIXED = "fixed"
    STILL = "still"
    UNCHECKED = "unchecked"
    IGNORED = "ignored"


BROKEN = (Change.NEW, Change.STILL, Change.UNCHECKED)  # as far as is known


class HistoryEntry(NamedTuple):
    target_url: str
    change: Change | None  # None for a target that is failing, but not yet broken
    first_seen: float
    failing_since: float | None  # for an external link that times out or returns 5xx
    error: str
    pages: int
    sources: list[str]
    failures: int = 0  # consecutive audits in which it failed that way
    ignored: str | None = None  # the reason


class History(AuditTable):
    def replace(self, entries: Iterable[HistoryEntry]) -> None:
        self._execute("DELETE FROM history WHERE audit = ?")
        rows = ((self._audit, *entry[:6], json.dumps(entry.sources), *entry[7:]) for entry in entries)
        self._db.executemany("INSERT OR IGNORE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def all(self) -> Iterator[HistoryEntry]:
        rows = self._execute("SELECT * FROM history WHERE audit = ? ORDER BY target_url")
        for _, target, change, *details, sources, failures, ignored in rows:
            yield HistoryEntry._make((target, change and Change(change), *details, loads(sources), failures, ignored))

    def failing_since(self, min_failures: int) -> dict[str, float]:
        failing = "audit = ? AND failures >= ? AND change IS NOT 'fixed'"
        return dict(self._execute(f"SELECT target_url, failing_since FROM history WHERE {failing}", min_failures))

    def changes(self) -> dict[str, int]:
        query = "SELECT change, count(*) FROM history WHERE audit = ? AND change IS NOT NULL GROUP BY change"
        return dict(self._execute(query))
