"""Running git on a repository that isn't trusted."""

import os
import subprocess
import weakref
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

# A repository's config can name programs: a pager, fsmonitor, hooks, and one that fetches what a partial clone lacks.
_GIT = ("git", "--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # they may name another repository


def git(folder: Path | None, *arguments: str, stdin: str = "") -> str:
    """The command's output, which is empty if there is no folder, or git is missing or fails.

    Pass only plumbing that reads objects or the index. `log`, `diff`, `show` and `status` run the repository's
    filters, diff drivers or signature program, and so does any command that reads a file of the work tree.
    """
    with suppress(OSError, subprocess.SubprocessError):
        output = folder and subprocess.check_output(**_process(folder, *arguments), input=stdin.encode(), timeout=60)
        return os.fsdecode(output or b"")
    return ""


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
