import random
import shutil
import subprocess

import pytest
from support.programs import write_files

from linkaudit.local.repository import Repository, root_for

PATTERNS = [
    *("*", "*/", "**", "**/", "a", "a/", "/a", "a/*", "a/**", "**/b", "b/", "a/b", "a/b/", "a/b/*", "a**", "?"),
    *("*.md", "x.md", "/x.md", "a/*.md", "a/**/x.md", "[xy].md", "[!x].md", "y.md ", "\\x.md", "#x.md", "\\", "[", "/"),
    *("a/**.md", "/**.md"),
]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_files_read_are_those_that_git_does_not_ignore(tmp_path):
    folders = ("", "a/", "a/b/", "b/", "a/b/a/")
    root = write_files(tmp_path.resolve(), {f"{folder}{name}.md": "" for folder in folders for name in "xy"})
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run(["git", "add", "y.md", "a/b/x.md"], cwd=root, check=True)
    choose = random.Random(1)
    for _ in range(80):
        lines = [choose.choice(["", "", "!"]) + choose.choice(PATTERNS) for _ in range(5)]
        write_files(root, {".gitignore": "\n".join(lines[:3]), "a/.gitignore": "\n".join(lines[3:])})
        listed = subprocess.check_output(
            ["git", "ls-files", "-co", "--exclude-per-directory=.gitignore"], cwd=root, text=True
        )
        expected = {name for name in listed.split() if name.endswith(".md")}
        assert set(Repository(root, "").page_urls()) == expected, lines


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_tracked_files_are_found_without_running_a_program_of_the_repository(tmp_path, monkeypatch):
    files = {".gitignore": "docs/", "docs/é.md": "", "docs/draft.md": "", "monitor": f"#!/bin/sh\ntouch {tmp_path}/ran"}
    root = write_files(tmp_path.resolve(), files)
    (root / "monitor").chmod(0o755)
    for words in (["init", "-q"], ["add", "-f", "docs/é.md"], ["config", "core.fsmonitor", root / "monitor"]):
        subprocess.run(["git", *words], cwd=root, check=True)
    assert list(Repository(root, "").page_urls()) == ["docs/%C3%A9.md"]
    assert root_for([root / "docs"], []) == root
    assert not (root / "ran").exists()
    monkeypatch.setenv("PATH", "")
    assert list(Repository(root, "").page_urls()) == []
