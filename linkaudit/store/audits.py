"""The list of audits in a database."""

from __future__ import annotations

import json
import sqlite3
import time
from dataclasses import dataclass
from typing import Any

_TABLES = ("urls", "fragments", "documents", "probes", "findings")


@dataclass(frozen=True)
class AuditRecord:
    id: int
    site: str
    options: dict[str, Any]
    started: float
    touched: float
    finished: float | None
    summary: dict[str, Any] | None


class Audits:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def all(self) -> list[AuditRecord]:
        """Oldest first."""
        rows = self._db.execute("SELECT id, site, options, started, touched, finished, summary FROM audits ORDER BY id")
        return [
            AuditRecord(id_, site, json.loads(options), started, touched, finished, summary and json.loads(summary))
            for id_, site, options, started, touched, finished, summary in rows
        ]

    def begin(self, site: str, options: dict[str, Any]) -> AuditRecord:
        now = time.time()
        self._db.execute(
            "INSERT INTO audits (site, options, started, touched) VALUES (?, ?, ?, ?)",
            (site, json.dumps(options), now, now),
        )
        return self.all()[-1]

    def set_options(self, audit: int, options: dict[str, Any]) -> None:
        self._db.execute("UPDATE audits SET options = ? WHERE id = ?", (json.dumps(options), audit))

    def touch(self, audit: int, site: str) -> None:
        self._db.execute("UPDATE audits SET touched = ?, site = ? WHERE id = ?", (time.time(), site, audit))

    def conclude(self, audit: int, summary: dict[str, Any], is_finished: bool) -> None:
        finished = time.time() if is_finished else None
        self._db.execute(
            "UPDATE audits SET finished = ?, summary = ? WHERE id = ?", (finished, json.dumps(summary), audit)
        )

    def delete(self, audit: int) -> None:
        for table in _TABLES:
            self._db.execute(f"DELETE FROM {table} WHERE audit = ?", (audit,))
        self._db.execute("DELETE FROM audits WHERE id = ?", (audit,))
