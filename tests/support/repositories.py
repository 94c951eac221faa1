"""Real git repositories for tests."""

import os
import shlex
import subprocess

from support.programs import program, write_files

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(root, *commands):
    for command in commands:
        words = [program("git"), "-c", "user.name=A", "-c", "user.email=a@example.org", *shlex.split(command)]
        subprocess.run(words, cwd=root, env=os.environ | _ALONE, check=True, capture_output=True)


def commit(root, files=None):
    """Writes the files, deletes those whose text is None, and commits everything."""
    for name, text in (files or {}).items():
        (root / name).unlink() if text is None else write_files(root, {name: text})
    git(root, "init -q", "add -A", "commit -qm change --allow-empty")
    return root
