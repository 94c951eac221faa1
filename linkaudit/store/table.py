"""The base of the classes that read and write one audit's rows."""

import sqlite3
from collections.abc import Iterator
from typing import Any


class AuditTable:
    """These methods bind the audit's id to a query's first parameter, and `values` to the rest."""

    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        self._db = connection
        self._audit = audit

    def _execute(self, query: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(query, (self._audit, *values))

    def _scalar(self, query: str, *values: object) -> Any | None:
        row = self._execute(query, *values).fetchone()
        return row[0] if row else None

    def _scalars(self, query: str, *values: object) -> Iterator[Any]:
        return (value for (value,) in self._execute(query, *values))
