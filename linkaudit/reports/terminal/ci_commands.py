"""Keeping a site's text from acting as a command to the CI runner that reads our output.

GitHub's runner obeys a line that starts with `::`, and `##[` anywhere in a line. Azure Pipelines and TeamCity put a
word before the bracket.
"""

import io
import logging
import os
import re
from typing import IO, Any

_COMMAND = re.compile(r"(?<![^\r\n])([^\S\r\n]*:)(?=:)|(#)(?=#\w*\[)")
_JSON_FORMATS = ("json", "jsonlines", "jsonl", "jl")


def in_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def without_commands(text: str) -> str:
    """Puts a space into each marker. The runner's comparisons would skip a character of no width."""
    return _COMMAND.sub(r"\g<0> ", text)


class CommandFreeFormatter(logging.Formatter):
    def __init__(self, inner: logging.Formatter) -> None:
        super().__init__()
        self._inner = inner

    def format(self, record: logging.LogRecord) -> str:
        return without_commands(self._inner.format(record))


class CommandFreeReport(io.RawIOBase):
    """For a report on standard output. JSON and XML can escape the marker, so their values stay the same."""

    def __init__(self, file: IO[bytes], format_name: str) -> None:
        self._file = file
        self._escape = (
            r"\u0023" if format_name in _JSON_FORMATS else "&#35;" if format_name in ("junit", "xml") else None
        )

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        text = bytes(data).decode(errors="surrogateescape")
        text = _COMMAND.sub(lambda marker: (marker[2] and self._escape) or f"{marker[0]} ", text)
        self._file.write(text.encode(errors="surrogateescape"))
        return len(data)

    def flush(self) -> None:
        self._file.flush()
