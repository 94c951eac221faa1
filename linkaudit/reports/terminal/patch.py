"""The unified diff of --diff, for `git apply` and `patch -p1`."""

import difflib
import io
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from linkaudit.fix.edits import FileChange, Fixes
from linkaudit.reports.terminal.console import Console, write_stdout

_STYLES = {"+": "ok", "-": "broken", "@": "dim"}


def patch_base(fixes: Fixes) -> Path:
    """Where the patch applies. Neither program accepts a path that leaves its directory."""
    return Path.cwd() if all(change.path.is_relative_to(Path.cwd()) for change in fixes.changes) else fixes.root


def print_patch(fixes: Fixes) -> None:
    base = patch_base(fixes)
    lines = (line for change in fixes.changes for line in patch_lines(change, change.path.relative_to(base)))
    if sys.stdout.isatty():
        console = Console(sys.stdout)
        for line in lines:
            for text in line.decode(errors="replace").expandtabs().splitlines():
                console.line((text, _STYLES.get(text[:1], "")))
    else:
        write_stdout(lines, "the patch")


def patch_lines(change: FileChange, path: Path) -> Iterator[bytes]:
    before, after = io.BytesIO(change.before).readlines(), io.BytesIO(change.after).readlines()
    names = [_quoted(f"{side}/{path.as_posix()}") for side in "ab"]
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, names[0], names[1]):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: str) -> bytes:
    """In C's quotes, which both programs read, if it is not one plain word."""
    raw = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda byte: b"\\%03o" % byte[0][0], raw)
    return (b'"%s"' if escaped != raw or b" " in raw else b"%s") % escaped
