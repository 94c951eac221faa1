"""A process that parses documents for the audit, and the messages that the two exchange."""

import gc
import marshal
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from linkaudit.core.models import Document, FileFeatures, PageFeatures
from linkaudit.core.packed_links import ParsedLinks, hrefs_and_kinds, packed
from linkaudit.local.folder import MARKDOWN_SUFFIXES, PAGE_SUFFIXES

_NESTED = {"features": PageFeatures, "file": FileFeatures}  # marshal takes no instances

LENGTH_BYTES = 4
BUFFER_BYTES = 4 << 20  # the process must not wait while the audit is busy. The system may allow less
MANY_PAGES = 100  # a smaller site is done before a process has started
_FILES_SEARCHED = 3000

_started_early: list[tuple[subprocess.Popen[bytes], socket.socket]] = []


def has_spare_core() -> bool:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) > 1


def start_early_for(inputs: Iterable[Path]) -> None:
    """For a large folder, so that the process is ready by the time that Scrapy is imported."""
    names = (name for path in inputs for _, _, files in os.walk(path) for name in files)
    pages = (name for name in islice(names, _FILES_SEARCHED) if name.endswith((*PAGE_SUFFIXES, *MARKDOWN_SUFFIXES)))
    if has_spare_core() and any(islice(pages, MANY_PAGES, None)):
        _started_early.append(start())


def start() -> tuple[subprocess.Popen[bytes], socket.socket]:
    if _started_early:
        return _started_early.pop()
    ours, theirs = socket.socketpair()
    for end in (ours, theirs):
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
    command = python_command(f"from {__name__} import serve; serve({theirs.fileno()})")
    command |= {"close_fds": False} if sys.platform == "win32" else {"pass_fds": [theirs.fileno()]}
    with theirs:
        theirs.set_inheritable(True)
        quiet = subprocess.DEVNULL
        return subprocess.Popen(**command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True), ours


def serve(fileno: int) -> None:
    """Each message is a pickled function that returns a document. It ends when its parent closes the socket or dies."""
    gc.set_threshold(100_000)
    import linkaudit.parsers.html.page  # noqa: F401  so that it is ready when it says so

    connection = socket.socket(fileno=fileno)
    source, reply = connection.makefile("rb"), b""
    while True:
        connection.sendall(len(reply).to_bytes(LENGTH_BYTES) + reply)
        if not source.peek(1):
            return
        document = pickle.load(source)()
        reply = marshal.dumps(document and _fields_of(document))


def _fields_of(document: Document) -> dict[str, Any]:
    fields = {name: getattr(document, name) for name in Document.__slots__}
    links = (*hrefs_and_kinds(document.links), packed(document.links))
    return fields | {"links": links} | {name: fields[name] and vars(fields[name]) for name in _NESTED}


def document_from(data: bytes) -> Document | None:
    if (fields := marshal.loads(data)) is None:
        return None
    nested = {name: fields[name] and kind(**fields[name]) for name, kind in _NESTED.items()}
    return Document(**fields | nested | {"links": ParsedLinks(*fields["links"])})


def python_command(code: str, *arguments: str) -> dict[str, Any]:
    """Arguments for `subprocess.Popen`. The child gets our import path, which on Scrapyd has the project's egg."""
    path = os.pathsep.join(entry or str(Path.cwd()) for entry in sys.path)
    return {"args": [sys.executable, "-P", "-c", code, *arguments], "env": os.environ | {"PYTHONPATH": path}}
