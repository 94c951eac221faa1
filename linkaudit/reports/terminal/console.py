"""Writing to a terminal or a log. Everything passes through `printable`, so no page can control the terminal."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, TextIO

from linkaudit.core.text import printable
from linkaudit.reports.terminal.ci_commands import without_commands

if TYPE_CHECKING:
    from rich.status import Status

Part = str | tuple[str, str]  # text, or text and its style or verdict

_STYLES = {"broken": "bold red", "unverified": "yellow", "warning": "cyan", "skipped": "dim", "ok": "green"}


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
            return
        self.plain_line(safe)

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
