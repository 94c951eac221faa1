"""The files that git has seen in a folder, and that are gone."""

import os
import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from linkaudit.local.folder import is_markdown
from linkaudit.local.git import git

_COMMITS = 1000
_BLOB_AND_PATH = re.compile(rb"\b([\da-f]{40,64})(?:\t| 0+ D\0)([^\0]+)\0")  # of ls-tree, and of diff-tree


def deleted_files(root: Path, folders: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each with its last text, if it is Markdown. A deletion need not be committed yet."""
    paths = ("--", *map(str, folders))
    commits = git(root, "rev-list", f"--max-count={_COMMITS}", "HEAD", *paths)
    options = ("-r", "-z", "--stdin", "--no-commit-id", "--no-renames", "--diff-filter=D", "--relative")
    listing = git(root, "ls-tree", "-rz", "HEAD", *paths) + git(root, "diff-tree", *options, *paths, stdin=commits)
    blobs = {root / os.fsdecode(path): blob for blob, path in reversed(_BLOB_AND_PATH.findall(listing))}
    gone = [file for file in blobs if not os.path.lexists(file)]
    yield from ((file, "") for file in gone if not is_markdown(file.name))
    pages = [file for file in gone if is_markdown(file.name)]
    texts = BytesIO(git(root, "cat-file", "--batch", stdin=b"".join(blobs[file] + b"\n" for file in pages)))
    for file in pages:
        if (size := texts.readline().rpartition(b" ")[2].strip()).isdigit():  # a partial clone may lack it
            yield file, texts.read(int(size) + 1).decode(errors="replace")
