"""The base of the classes that read and write one audit's rows, and the encoding of their values."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson  # several times as fast as the json module

from linkaudit.core.packed_links import ZstdError


class DamagedError(sqlite3.DatabaseError):
    """SQLite has no checksums, so corruption may show only when a value is decoded."""


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, ZstdError, zlib.error):
        raise DamagedError("a stored value can't be read") from None


def loads(text: str) -> Any:
    with decoding():
        return orjson.loads(text)


def dumps(value: object) -> str:
    return orjson.dumps(value).decode()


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
