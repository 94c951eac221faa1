"""The JSON and compression of stored values. SQLite has no checksums, so corruption may be detected only here."""

import sqlite3
import zlib
from collections.abc import Callable
from typing import Any

import orjson  # several times as fast as the json module

from linkaudit.core.packed_links import ZstdError, unpacked


class DamagedError(sqlite3.DatabaseError):
    """A stored value can't be decoded."""


def _checked(decode: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*values: Any) -> Any:
        try:
            return decode(*values)
        except (ValueError, TypeError, ZstdError, zlib.error):
            raise DamagedError("a stored value can't be read") from None

    return checked


def dumps(value: object) -> str:
    return orjson.dumps(value).decode()


def compress_text(text: str) -> bytes:
    return zlib.compress(text.encode())


loads = _checked(orjson.loads)
unpack_links = _checked(unpacked)
decompress_text = _checked(lambda data: zlib.decompress(data).decode())
