"""Running git on a repository that isn't trusted."""

import os
import subprocess
import weakref
from contextlib import suppress
from pathlib import Path

# A repository's config can name programs: a pager, fsmonitor, hooks, and one that fetches what a partial clone lacks.
_GIT = ("git", "--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # they may name another repository


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """The command's output, which is empty if git is missing or fails.

    Pass only plumbing that reads objects or the index. `log`, `diff`, `show` and `status` run the repository's
    filters, diff drivers or signature program, and so does any command that reads a file of the work tree.
    """
    with suppress(OSError, subprocess.SubprocessError), _start(folder, *arguments) as process:
        try:
            output, _ = process.communicate(stdin, timeout=60)
        finally:
            process.kill()
        return b"" if process.returncode else output
    return b""


class Blobs:
    """One process that reads any number of blobs. It ends with this object."""

    def __init__(self, folder: Path) -> None:
        self._process = _start(folder, "cat-file", "--batch")
        weakref.finalize(self, self._process.__exit__, None, None, None)
        weakref.finalize(self, self._process.kill)

    def read(self, blob: str) -> bytes | None:
        """None if the clone lacks it."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError, IndexError):
            os.write(self._process.stdin.fileno(), f"{blob}\n".encode())
            return self._process.stdout.read(int(self._process.stdout.readline().split()[2]) + 1)[:-1]
        return None


def _start(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    env = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS} | _ENVIRONMENT
    command = [*_GIT, "-C", str(folder), *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env)
