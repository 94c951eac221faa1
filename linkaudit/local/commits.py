"""What each commit changed under a folder. The index and the work tree count as the two newest commits."""

import hashlib
import os
import re
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from linkaudit.core import limits
from linkaudit.core.text import text_of
from linkaudit.local.folder import PAGE_SUFFIXES, is_markdown
from linkaudit.local.git import Blobs, git

_MOST_COMMITS = 20_000
_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules")
_RECORD = re.compile(r"[\da-f]+\0|:\d+ \d+ (?:0+|(\w+)) (?:0+|(\w+)) \w+\0([^\0]+)\0")


class Change(NamedTuple):
    """The ids of a file's blobs. One is empty where the file is absent."""

    old: str
    new: str


def is_page(path: str) -> bool:
    return is_markdown(path) or path.lower().endswith((*PAGE_SUFFIXES, ".rst"))


class Commits:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._on_disk: dict[str, Path] = {}  # blobs that git doesn't have yet
        # A merge counts as one change, so that the history is a single line.
        ids = git(self.root, "rev-list", "--first-parent", f"--max-count={_MOST_COMMITS}", "HEAD", "--").split()
        pairs = "".join(f"{commit} {parent}\n" for commit, parent in pairwise(ids))
        entries = re.findall(r"(\w+) \d\t([^\0]+)\0", git(self.root, "ls-files", "-z", "--stage"))
        tracked = {path: blob for blob, path in entries}
        self.all: list[dict[str, Change]] = [self._unstaged(tracked) if tracked else {}, {}]  # newest first
        staged = git(self.root, "diff-index", "--cached", *_RAW, "HEAD", "--", ".")
        committed = git(self.root, "diff-tree", "--stdin", *_RAW, "--", ".", stdin=pairs)
        for old, new, path in _RECORD.findall(staged + committed):
            if path:
                self.all[-1][path] = Change(old, new)
            else:
                self.all.append({})
        self.changing: dict[str, list[int]] = {path: [] for path in tracked}  # by every known path
        for number, commit in enumerate(self.all):
            for path in commit:
                self.changing.setdefault(path, []).append(number)
        self.is_partial = git(self.root, "rev-parse", "--is-shallow-repository").startswith("true")
        self.is_whole = bool(tracked) and not self.is_partial and len(ids) < _MOST_COMMITS

    def _unstaged(self, tracked: dict[str, str]) -> dict[str, Change]:
        """git would run the repository's filters to compare the files, so they are hashed here."""
        deleted = {path for path in tracked if not os.path.lexists(self.root / path)}
        suffixes = {Path(path).suffix for path in deleted}
        untracked = git(self.root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
        algorithm = hashlib.sha1 if len(next(iter(tracked.values()))) == 40 else hashlib.sha256
        changes = {path: Change(tracked[path], "") for path in deleted}
        added = (one for one in untracked if is_page(one) or Path(one).suffix in suffixes)
        for path in (*filter(is_page, tracked), *added):
            if content := content_of(file := self.root / path):
                blob = algorithm(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
                if blob != tracked.get(path):
                    changes[path], self._on_disk[blob] = Change(tracked.get(path, ""), blob), file
        return changes

    @cached_property
    def _blobs(self) -> Blobs:
        return Blobs(self.root)

    def text(self, blob: str) -> str:
        content = content_of(self._on_disk[blob]) if blob in self._on_disk else self._blobs.read(blob) if blob else b""
        self.is_partial |= content is None
        return text_of((content or b"")[: limits.PAGE_BYTES])

    def text_today(self, path: str) -> str:
        return text_of(content_of(self.root / path))


def content_of(file: Path) -> bytes:
    can_be_read = os.access(file, os.R_OK) and file.is_file() and not file.is_symlink()
    return file.read_bytes() if can_be_read and file.stat().st_size <= limits.PAGE_BYTES else b""
