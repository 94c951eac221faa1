"""Starting the second process that parses pages."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from linkaudit.core.processes import python_command
from linkaudit.local.folder import MARKDOWN_SUFFIXES, PAGE_SUFFIXES

IS_SUPPORTED = sys.platform != "win32"  # there a socket can't be a process's stdin
MANY_PAGES = 100  # a smaller site is done before a process has started
_FILES_SEARCHED = 3000
BUFFER_BYTES = 4 << 20  # the process must not wait while the audit is busy. The system may allow less


class Worker(NamedTuple):
    process: subprocess.Popen[bytes]
    connection: socket.socket


_started_early: list[Worker] = []


def has_spare_core() -> bool:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) > 1


def start_early_for(inputs: Iterable[Path]) -> None:
    """For a large folder, so that the process is ready by the time that Scrapy is imported."""
    names = (name for path in inputs for _, _, files in os.walk(path) for name in files)
    pages = (name for name in islice(names, _FILES_SEARCHED) if name.endswith((*PAGE_SUFFIXES, *MARKDOWN_SUFFIXES)))
    if IS_SUPPORTED and has_spare_core() and any(islice(pages, MANY_PAGES, None)):
        _started_early.append(start())


def start() -> Worker:
    if _started_early:
        return _started_early.pop()
    ours, theirs = socket.socketpair()
    for end in (ours, theirs):
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
    command = python_command("from linkaudit.parsers.worker import serve; serve()")
    with theirs:
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(**command, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, start_new_session=True)
    return Worker(process, ours)
