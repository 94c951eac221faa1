"""CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO, Any

from linkaudit.core.text import printable

# A spreadsheet may split the line at semicolons or tabs, whatever we quote, so a formula can start after one too.
_BEFORE_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@-])|^(?=[\t\r])""")


def as_text(value: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    return _BEFORE_FORMULA.sub("'", printable(value, keep="\t\r\n")) if isinstance(value, str) else value


class CsvWriter:
    def __init__(self, file: IO[bytes], encoding: str, **dialect: Any) -> None:
        text = codecs.getwriter(encoding)(file, "replace")
        self._writer = csv.writer(text, **dialect)
        self._quoting_writer = csv.writer(text, **{"quoting": csv.QUOTE_ALL, **dialect})

    def write(self, values: Iterable[object]) -> None:
        cells = list(map(as_text, values))
        has_semicolon = any(isinstance(cell, str) and ";" in cell for cell in cells)
        (self._quoting_writer if has_semicolon else self._writer).writerow(cells)
