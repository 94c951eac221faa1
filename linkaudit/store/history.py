"""Each broken target of one audit, compared with the audit before."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from linkaudit.store.encoding import loads


class Change(StrEnum):
    NEW = "new"
    FIXED = "fixed"
    STILL = "still"
    UNCHECKED = "unchecked"


class HistoryEntry(NamedTuple):
    target_url: str
    change: Change | None  # None for a target that is failing, but not yet broken
    first_seen: float
    failing_since: float | None  # for an outside link that times out or answers 5xx
    error: str
    pages: int
    sources: list[str]
    failures: int = 0  # audits in a row that requested it and saw it fail in that way


class History:
    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        self._db = connection
        self._audit = audit

    def replace(self, entries: Iterable[HistoryEntry]) -> None:
        self._db.execute("DELETE FROM history WHERE audit = ?", (self._audit,))
        rows = ((self._audit, *entry[:6], json.dumps(entry.sources), entry.failures) for entry in entries)
        self._db.executemany("INSERT OR IGNORE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def all(self) -> Iterator[HistoryEntry]:
        rows = self._db.execute("SELECT * FROM history WHERE audit = ? ORDER BY target_url", (self._audit,))
        for _, target, change, first_seen, failing_since, error, pages, sources, failures in rows:
            yield HistoryEntry(
                target, change and Change(change), first_seen, failing_since, error, pages, loads(sources), failures
            )

    def failing_since(self, min_failures: int) -> dict[str, float]:
        query = (
            "SELECT target_url, failing_since FROM history WHERE audit = ? AND failures >= ? AND change IS NOT 'fixed'"
        )
        return dict(self._db.execute(query, (self._audit, min_failures)))

    def changes(self) -> dict[str, int]:
        query = "SELECT change, count(*) FROM history WHERE audit = ? AND change IS NOT NULL GROUP BY change"
        return dict(self._db.execute(query, (self._audit,)))
