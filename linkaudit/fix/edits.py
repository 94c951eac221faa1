"""What --fix changed, or --diff would."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Edit(NamedTuple):
    line: int
    old: str
    new: str


class FileChange(NamedTuple):
    name: str  # as in `source_file`
    path: Path
    before: bytes
    after: bytes
    edits: list[Edit]


@dataclass
class Fixes:
    root: Path  # no file outside it is changed
    is_applied: bool
    changes: list[FileChange] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)  # why, by the name of the file

    @property
    def are_pending(self) -> bool:
        return bool(self.changes) and not self.is_applied
