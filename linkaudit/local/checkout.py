"""Writing a commit's files into a folder. `git checkout` and `git archive` would run the repository's filters."""

import os
import re
from contextlib import suppress
from pathlib import Path

from linkaudit.core.errors import UsageError
from linkaudit.local.git import Blobs, git

# Images are not read, and every file here is tracked, whatever a .gitignore says.
_LEFT_EMPTY = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|mp4|gitignore)$", re.I)


def write_tree(top: Path, commit: str, folder: Path, needed: list[Path]) -> None:
    """Those of `needed` that the commit lacks are empty."""
    blobs, symlinks = Blobs(top), dict[Path, bytes]()
    entries = re.findall(r"(\d+) (\w+) (\w+)\t([^\0]+)", git(top, "ls-tree", "-rz", commit))
    index = set(git(top, "ls-files", "-zts").split("\0"))  # S marks what a sparse checkout leaves out
    (folder / ".git").mkdir(parents=True)
    for mode, kind, blob, name in entries:
        path, unchanged = folder / name, f"{mode} {blob} 0\t{name}"
        if f"S {unchanged}" in index or ".." in path.parts or not path.is_relative_to(folder):
            continue
        content = blobs.read(blob) if kind == "blob" and not _LEFT_EMPTY.search(name) else b""
        if content is None and f"H {unchanged}" not in index:
            raise UsageError(f"since needs the files of commit {commit[:12]}, which this partial clone lacks")
        with suppress(OSError):  # a name that this system can't have
            (path.parent if kind == "blob" else path).mkdir(parents=True, exist_ok=True)
            path.write_bytes(content or b"")
            symlinks |= {path: content} if mode == "120000" and content else {}
    for path in (one for one in needed if one.is_relative_to(top)):
        if not (old := folder / path.relative_to(top)).exists():
            (old if path.is_dir() else old.parent).mkdir(parents=True, exist_ok=True)
            old.touch()
    for path, content in symlinks.items():  # last, so that nothing is written through one
        with suppress(OSError, ValueError):
            path.unlink()
            path.symlink_to(os.fsdecode(content))
