"""Writing to a terminal or a log, so that no page can control the terminal, or the CI runner that reads our output."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import re
import sys
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, Any, TextIO

from linkaudit.core.errors import LinkauditError
from linkaudit.core.text import printable

# GitHub's runner obeys a line that starts with `::`, and `##[` anywhere. Azure and TeamCity put a word before the `[`.
_COMMAND = re.compile(r"(?<![^\r\n])([^\S\r\n]*:)(?=:)|(#)(?=#\w*\[)")
_JSON_FORMATS = ("json", "jsonlines", "jsonl", "jl")
if TYPE_CHECKING:
    from rich.status import Status

Styled = tuple[str, str]  # text, and its style or verdict
Part = str | Styled

_STYLES = {"broken": "bold red", "unverified": "yellow", "warning": "cyan", "skipped": "dim", "ok": "green"}


def in_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def without_commands(text: str) -> str:
    """Puts a space into each marker. The runner's comparisons would skip a character of no width."""
    return _COMMAND.sub(r"\g<0> ", text)


def write_stdout(lines: Iterable[bytes], what: str) -> None:
    """For output that a program reads."""
    try:
        with contextlib.suppress(BrokenPipeError):  # as under `| head`
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()
    except OSError as error:
        raise LinkauditError(f"can't write {what}: {error.strerror}") from None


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


class Console:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._status: Status | None = None
        self.is_terminal = stream.isatty()
        if self.is_terminal:
            from rich.console import Console  # slow to import, and only a terminal needs it

            self._console = Console(file=stream, highlight=False, soft_wrap=True)

    def line(self, *parts: Part) -> None:
        pairs = [(part, "") if isinstance(part, str) else part for part in parts]
        whole = printable("".join(text for text, _ in pairs))
        safe = without_commands(whole)
        if self.is_terminal:
            from rich.text import Text

            styled = ((printable(text), _STYLES.get(style, style)) for text, style in pairs)
            self._console.print(Text.assemble(*styled) if safe == whole else Text(safe))
        else:
            self.plain_line(safe)

    def heading(self, title: str, style: str, note: str) -> None:
        self.line()
        self.line((title, style), (f"  {note}", "dim"))

    def field(self, label: str, first: Part | None, *more: Part) -> None:
        """One with no text is left out."""
        if first and first[0]:
            self.line((f"{label:10}", "dim"), first, *more)

    def plain_line(self, text: str) -> None:
        encoding = self._stream.encoding or "utf-8"
        with contextlib.suppress(OSError):  # as under `| head`; the reports must still be written
            print(text.encode(encoding, "replace").decode(encoding), file=self._stream, flush=True)

    def error(self, message: str) -> None:
        self.line(("linkaudit: ", "broken"), message)

    def status(self, text: str) -> None:
        """A line that a terminal redraws in place."""
        if not self.is_terminal:
            self.line(text)
        elif self._status:
            self._status.update(text)
        else:
            self._status = self._console.status(text)
            self._status.start()

    def close(self) -> None:
        if self._status:
            self._status.stop()
