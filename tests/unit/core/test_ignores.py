import random
import shutil
import subprocess

import pytest
from support.programs import write_files

from linkaudit.core.repository import Repository

PATTERNS = [
    *("*", "*/", "**", "**/", "a", "a/", "/a", "a/*", "a/**", "**/b", "b/", "a/b", "a/b/", "a/b/*", "a**", "?"),
    *("*.md", "x.md", "/x.md", "a/*.md", "a/**/x.md", "[xy].md", "[!x].md", "y.md ", "\\x.md", "#x.md", "\\", "[", "/"),
]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_files_read_are_those_that_git_does_not_ignore(tmp_path):
    folders = ("", "a/", "a/b/", "b/", "a/b/a/")
    root = write_files(tmp_path.resolve(), {f"{folder}{name}.md": "" for folder in folders for name in "xy"})
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    choose = random.Random(1)
    for _ in range(80):
        lines = [choose.choice(["", "", "!"]) + choose.choice(PATTERNS) for _ in range(5)]
        write_files(root, {".gitignore": "\n".join(lines[:3]), "a/.gitignore": "\n".join(lines[3:])})
        listed = subprocess.check_output(
            ["git", "ls-files", "-o", "--exclude-per-directory=.gitignore"], cwd=root, text=True
        )
        expected = {name for name in listed.split() if name.endswith(".md")}
        assert set(Repository(root, "").page_urls()) == expected, lines
