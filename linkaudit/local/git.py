"""Running git on a repository that isn't trusted."""

import os
import subprocess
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
    env = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS} | _ENVIRONMENT
    try:
        command = [*_GIT, "-C", str(folder), *arguments]
        return subprocess.check_output(command, input=stdin, stderr=subprocess.DEVNULL, env=env, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return b""
