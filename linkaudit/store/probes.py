"""The answers that one audit got for made-up paths."""

import sqlite3

from linkaudit.core.models import Probe
from linkaudit.store.documents import dump_features, load_features


class Probes:
    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        self._db = connection
        self._audit = audit

    def save(self, probe: Probe) -> None:
        facts = (
            probe.folder,
            probe.url,
            probe.final_url,
            probe.status,
            dump_features(probe.features),
            probe.redirect_kind,
        )
        self._db.execute("INSERT OR REPLACE INTO probes VALUES (?, ?, ?, ?, ?, ?, ?)", (self._audit, *facts))

    def by_folder(self) -> dict[str, Probe]:
        query = "SELECT folder, url, final_url, status, look, sent_by FROM probes WHERE audit = ?"
        return {
            folder: Probe(folder, url, final, status, load_features(features), redirect_kind)
            for folder, url, final, status, features, redirect_kind in self._db.execute(query, (self._audit,))
        }
