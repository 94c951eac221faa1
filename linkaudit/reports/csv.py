"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import codecs
import csv
from collections.abc import Iterable
from typing import IO, Any

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(value: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


class CsvWriter:
    def __init__(self, file: IO[bytes], encoding: str, **dialect: Any) -> None:
        self._writer = csv.writer(codecs.getwriter(encoding)(file, "replace"), **dialect)

    def write(self, values: Iterable[object]) -> None:
        self._writer.writerow(map(as_text, values))
