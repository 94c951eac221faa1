"""Running git on a repository that isn't trusted, and reading its commits' files."""

import os
import re
import subprocess
import weakref
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

from linkaudit.core.errors import UsageError

# A repository's config can name programs: a pager, fsmonitor, hooks, and one that fetches what a partial clone lacks.
_GIT = ("git", "--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # they may name another repository
# Images are not read, and every file here is tracked, whatever a .gitignore says.
_LEFT_EMPTY = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|mp4|gitignore)$", re.I)


def git(folder: Path | None, *arguments: str, stdin: str = "") -> str:
    """The command's output, which is empty if there is no folder, or git is missing or fails.

    Pass only plumbing that reads objects or the index. `log`, `diff`, `show` and `status` run the repository's
    filters, diff drivers or signature program, and so does any command that reads a file of the work tree.
    """
    with suppress(OSError, subprocess.SubprocessError):
        output = folder and subprocess.check_output(**_process(folder, *arguments), input=stdin.encode(), timeout=60)
        return os.fsdecode(output or b"")
    return ""


def work_tree_of(directory: str | Path) -> Path | None:
    return next((one for one in (Path(directory), *Path(directory).parents) if os.path.lexists(one / ".git")), None)


class Blobs:
    """One process that reads any number of blobs. It ends with this object."""

    def __init__(self, folder: Path) -> None:
        self._git = subprocess.Popen(**_process(folder, "cat-file", "--batch"), stdin=PIPE, stdout=PIPE)
        weakref.finalize(self, self._git.__exit__, None, None, None)
        weakref.finalize(self, self._git.kill)

    def read(self, blob: str) -> bytes | None:
        """None if the clone lacks it."""
        assert self._git.stdin and self._git.stdout
        with suppress(OSError, ValueError, IndexError):
            os.write(self._git.stdin.fileno(), f"{blob}\n".encode())
            return bytes(self._git.stdout.read(int(self._git.stdout.readline().split()[2]) + 1)[:-1])
        return None


def _process(folder: Path, *arguments: str) -> dict[str, Any]:
    env = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS} | _ENVIRONMENT
    return {"args": [*_GIT, "-C", str(folder), *arguments], "stderr": subprocess.DEVNULL, "env": env}


def write_tree(top: Path, commit: str, folder: Path, needed: list[Path]) -> None:
    """`git checkout` would run the repository's filters. Those of `needed` that the commit lacks are empty."""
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
