"""Writing a commit's files into a folder. `git checkout` and `git archive` would run the repository's filters."""

import mimetypes
import os
from contextlib import suppress
from pathlib import Path

from linkaudit.core.errors import UsageError
from linkaudit.local.git import Blobs, git


def write_tree(top: Path, commit: str, folder: Path) -> None:
    blobs, symlinks = Blobs(top), {}
    sparse = {entry[2:] for entry in git(top, "ls-files", "-z", "-t").split(b"\0") if entry.startswith(b"S")}
    (folder / ".git").mkdir(parents=True)
    for entry in git(top, "ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
        facts, _, name = entry.partition(b"\t")
        mode, kind, blob = facts.decode().split()
        path = folder / os.fsdecode(name)
        if (name in sparse and not (top / os.fsdecode(name)).exists()) or ".." in path.parts:
            continue
        # No image is read, and every file here is tracked, whatever a .gitignore says.
        is_unread = path.name == ".gitignore" or (mimetypes.guess_type(path.name)[0] or "").startswith("image/")
        if (content := b"" if kind != "blob" or (is_unread and mode != "120000") else blobs.read(blob)) is None:
            raise UsageError(f"since needs the files of commit {commit[:12]}, which this partial clone lacks")
        with suppress(OSError):  # a name that this system can't have
            if path.is_relative_to(folder):
                (path.parent if kind == "blob" else path).mkdir(parents=True, exist_ok=True)
                if mode == "120000":
                    symlinks[path] = content
                elif kind == "blob":
                    path.write_bytes(content)
    for path, content in symlinks.items():  # last, so that nothing is written through one
        with suppress(OSError, ValueError):
            path.symlink_to(os.fsdecode(content))
