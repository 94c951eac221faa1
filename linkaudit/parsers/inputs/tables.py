"""Text and tables as editors and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from linkaudit.core.errors import UsageError, using
from linkaudit.core.limits import INPUT_BYTES
from linkaudit.core.text import lines_in

DELIMITERS = (",", ";", "\t", "|")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_bytes(name: str) -> bytes:
    with using(name), Path(name).open("rb") as file:
        data = file.read(INPUT_BYTES + 1) if Path(name).stat().st_size <= INPUT_BYTES else None
    if data is None or len(data) > INPUT_BYTES:
        raise UsageError(f"{name} is larger than {INPUT_BYTES >> 20} MiB")
    if data.startswith(_WORKBOOKS):
        raise UsageError(f"{name} is a workbook or an archive; save the sheet as CSV")
    return data


def checked_url(text: str, name: str, line: int) -> str:
    if "\ufffd" in text or "\0" in text:
        raise UsageError(f"{name}, line {line}: this is not UTF-8 text; save the file as UTF-8")
    return text


def records(text: str, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each record that has any, with the line on which it starts."""
    csv.field_size_limit(INPUT_BYTES)
    reader = csv.reader(lines_in(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{name}, line {line}: {error}") from None


def column_name(heading: str) -> str:
    """`Target URL` is `target_url`."""
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")
