"""The JSON and compression of stored values. SQLite has no checksums, so corruption may be detected only here."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import orjson  # several times as fast as the json module

from linkaudit.core.models import Link
from linkaudit.core.packed_links import ZstdError, unpacked

_ERRORS = (ValueError, TypeError, ZstdError, zlib.error)


class DamagedError(sqlite3.DatabaseError):
    def __init__(self) -> None:
        super().__init__("a stored value can't be read")


def _checked(decode: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        try:
            return decode(value)
        except _ERRORS:
            raise DamagedError from None

    return checked


def dumps(value: object) -> str:
    return orjson.dumps(value).decode()


def unpack_links(data: bytes, chosen: bytes | None) -> Iterator[Link]:
    try:
        yield from unpacked(data, chosen)
    except _ERRORS:
        raise DamagedError from None


def compress_text(text: str) -> bytes:
    return zlib.compress(text.encode())


loads = _checked(orjson.loads)
decompress_text = _checked(lambda data: zlib.decompress(data).decode())
