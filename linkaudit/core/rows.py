"""One row of a report."""

from dataclasses import dataclass, fields
from typing import Final


@dataclass(slots=True)
class Row:
    """One (page, target) pair of a report. The order of the fields is part of the contract."""

    source_url: str
    target_url: str
    status_code: int | None
    error: str | None
    verdict: str
    reason: str | None
    href: str
    link_text: str
    element: str
    line: int | None
    count: int
    final_url: str | None
    suggestion: str | None
    source_file: str | None = None
    source_line: int | None = None
    is_guess: bool = False  # the suggestion only resembles the link
    source_title: str | None = None
    context: str | None = None  # the link's text with the words around it
    edit_url: str | None = None
    ignored: str | None = None  # the reason that an [[ignore]] gives


ROW_FIELDS: Final = tuple(column.name for column in fields(Row))
