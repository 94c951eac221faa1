"""The JSON and compression of stored values. SQLite has no checksums, so corruption may be detected only here."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson  # several times as fast as the json module

from linkaudit.core.packed_links import ZstdError


class DamagedError(sqlite3.DatabaseError):
    pass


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
