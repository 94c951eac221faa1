"""What each recipient of alerts has been told. It belongs to a site, as an audit that fails is not kept."""

import json
import sqlite3
from typing import NamedTuple

from linkaudit.store.audits import AuditRecord
from linkaudit.store.encoding import loads


class AlertState(NamedTuple):
    told: dict[str, float] | None = None  # when each target was first seen. None until an audit has had results
    failure: str | None = None  # of an audit, if the message about it was not delivered


class Alerts:
    def __init__(self, connection: sqlite3.Connection, record: AuditRecord) -> None:
        self._db = connection
        self._site = " ".join(filter(None, record.subject))

    def get(self, recipient: str) -> AlertState:
        query = "SELECT told, failure FROM alerts WHERE site = ? AND recipient = ?"
        row = self._db.execute(query, (self._site, recipient)).fetchone()
        return AlertState(loads(row[0]), row[1]) if row else AlertState()

    def set(self, recipient: str, state: AlertState) -> None:
        values = (self._site, recipient, json.dumps(state.told), state.failure)
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO alerts VALUES (?, ?, ?, ?)", values)
