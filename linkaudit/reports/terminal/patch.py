"""The unified diff of --diff, for `git apply` and `patch -p1`."""

import contextlib
import io
import os
import re
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from linkaudit.core.errors import LinkauditError
from linkaudit.fix.edits import FileChange, Fixes
from linkaudit.reports.terminal.console import Console

_CONTEXT = 3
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
        return
    try:
        with contextlib.suppress(BrokenPipeError):  # as under `| head`
            sys.stdout.buffer.writelines(lines)
            sys.stdout.buffer.flush()
    except OSError as error:
        raise LinkauditError(f"can't write the patch: {error.strerror}") from None


def patch_lines(change: FileChange, path: Path) -> Iterator[bytes]:
    before, after = io.BytesIO(change.before).readlines(), io.BytesIO(change.after).readlines()
    yield b"--- " + _quoted(f"a/{path.as_posix()}")
    yield b"+++ " + _quoted(f"b/{path.as_posix()}")
    if len(before) != len(after):  # an address was wrapped over two lines
        yield b"@@ -1,%d +1,%d @@\n" % (len(before), len(after))
        yield from (_line(sign, line) for sign, lines in ((b"-", before), (b"+", after)) for line in lines)
        return
    # Lines are compared by number, as difflib can take quadratic time.
    hunks: list[list[int]] = []
    for number in (number for number, line in enumerate(before) if line != after[number]):
        if not hunks or number - _CONTEXT > hunks[-1][1]:
            hunks.append([max(number - _CONTEXT, 0), 0])
        hunks[-1][1] = min(number + _CONTEXT + 1, len(before))
    for start, end in hunks:
        yield b"@@ -%d,%d +%d,%d @@\n" % ((start + 1, end - start) * 2)
        for is_same, run in groupby(range(start, end), lambda number: before[number] == after[number]):
            numbers = list(run)
            for sign, lines in [(b" ", before)] if is_same else [(b"-", before), (b"+", after)]:
                yield from (_line(sign, lines[number]) for number in numbers)


def _line(sign: bytes, line: bytes) -> bytes:
    return sign + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _quoted(name: str) -> bytes:
    """In C's quotes, which both programs read, if it is not one plain word."""
    raw = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda byte: b"\\%03o" % byte[0][0], raw)
    return (b'"%s"\n' if escaped != raw or b" " in raw else b"%s\n") % escaped
