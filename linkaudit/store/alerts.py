"""What each recipient of alerts has been told. It belongs to a site, as an audit that fails is not kept."""

import hashlib
import sqlite3
from contextlib import suppress

from linkaudit.store.audits import AuditRecord
from linkaudit.store.table import dumps, loads

Told = dict[str, tuple[float, list[str]]]  # by target: when it was first seen, and its pages


class Alerts:
    """Errors are suppressed: if the database is what failed, the message must still go out."""

    def __init__(self, connection: sqlite3.Connection, record: AuditRecord, addresses: list[str]) -> None:
        self._db = connection
        self._site = site = " ".join(filter(None, record.subject))
        # An address is a secret, and may hold a weak password.
        self._keys = {
            one: hashlib.scrypt(one.encode(), salt=site.encode(), n=2**14, r=8, p=1).hex() for one in addresses
        }
        self._rows: dict[str, tuple[Told, str | None]] = {}
        with suppress(sqlite3.Error):
            rows = connection.execute("SELECT recipient, told, failure FROM alerts WHERE site = ?", (site,))
            self._rows = {recipient: (loads(told), failure) for recipient, told, failure in rows}
        self._former = self._rows.keys() - self._keys.values()

    def get(self, address: str) -> tuple[Told, str | None]:
        """What it was told, and a failure that it has yet to hear of. A new address takes over a former one's."""
        failure = next(filter(None, (self._rows[key][1] for key in self._former)), None)
        return self._rows.get(self._keys[address], ({}, failure))

    def set(self, address: str, told: Told, failure: str | None) -> None:
        key = self._keys[address]
        with suppress(sqlite3.Error), self._db:
            self._db.execute(
                "INSERT OR REPLACE INTO alerts VALUES (?, ?, ?, ?)", (self._site, key, dumps(told), failure)
            )

    def forget_former_failures(self) -> None:
        with suppress(sqlite3.Error), self._db:
            query = "UPDATE alerts SET failure = NULL WHERE site = ? AND recipient = ?"
            self._db.executemany(query, ((self._site, key) for key in self._former))
