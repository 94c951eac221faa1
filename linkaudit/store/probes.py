"""The answers that one audit got for made-up paths."""

from __future__ import annotations

import sqlite3

from linkaudit.core.soft404 import Probe
from linkaudit.store.documents import packed_look, unpacked_look


class Probes:
    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        self._db = connection
        self._audit = audit

    def save(self, probe: Probe) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO probes VALUES (?, ?, ?, ?, ?, ?)",
            (self._audit, probe.folder, probe.url, probe.final_url, probe.status, packed_look(probe.look)),
        )

    def by_folder(self) -> dict[str, Probe]:
        rows = self._db.execute(
            "SELECT folder, url, final_url, status, look FROM probes WHERE audit = ?", (self._audit,)
        )
        return {
            folder: Probe(folder, url, final, status, unpacked_look(look)) for folder, url, final, status, look in rows
        }
