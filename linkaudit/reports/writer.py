"""What a report's writer is given, and what it does."""

from typing import IO

from linkaudit.checks.evaluate import AuditResult
from linkaudit.core.models import Row


class Writer:
    """Gets the rows one at a time, in order, and then `finish`."""

    def __init__(self, file: IO[bytes], result: AuditResult) -> None:
        self.file = file
        self.result = result
        self.summary = result.summary

    def row(self, row: Row) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def write(self, text: str) -> None:
        self.file.write(text.encode(errors="replace"))
