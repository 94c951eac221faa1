"""CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from linkaudit.core.rows import ROW_FIELDS
from linkaudit.core.text import printable

# A spreadsheet may split the line at semicolons or tabs, whatever we quote, so a formula can start after one too.
_BEFORE_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@-])|^(?=[\t\r])""")


def as_text(value: object) -> object:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    return _BEFORE_FORMULA.sub("'", printable(value, keep="\t\r\n")) if isinstance(value, str) else value


class CsvExporter(BaseItemExporter):
    """Writes the header even with no rows, and never writes a formula."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._fields: list[str] = []
        # A report that is being appended to has its header already.
        is_appending = bool(file.seekable() and file.tell())
        self._has_header = self._kwargs.pop("include_headers_line", not is_appending)
        text = codecs.getwriter(self.encoding or "utf-8")(file, "replace")
        if is_appending:
            text.encode("")  # an encoding such as utf-8-sig puts a byte order mark before the first text only
        self._writer = csv.writer(text, **self._kwargs)
        self._quoting_writer = csv.writer(text, **{"quoting": csv.QUOTE_ALL, **self._kwargs})

    def _start(self, default_fields: Iterable[str]) -> None:
        """Unless the feed names its fields, they are those of the first item."""
        fields = self.fields_to_export or default_fields
        self._fields = list(fields)
        if self._has_header:
            self._write(fields.values() if isinstance(fields, dict) else self._fields)

    def export_item(self, item: Any) -> None:
        row = ItemAdapter(item)
        if not self._fields:
            self._start(row.field_names())
        if any(field in row for field in self._fields):
            self._write([row.get(field) for field in self._fields])

    def finish_exporting(self) -> None:
        if not self._fields:
            self._start(ROW_FIELDS)

    def _write(self, values: Iterable[object]) -> None:
        cells = list(map(as_text, values))
        has_semicolon = any(isinstance(cell, str) and ";" in cell for cell in cells)
        (self._quoting_writer if has_semicolon else self._writer).writerow(cells)
