"""Parsing pages in a second process, so that a large site uses a second core. Parsing holds the GIL."""

import asyncio
import gc
import marshal
import os
import socket
import subprocess
import sys
from collections import deque
from subprocess import DEVNULL
from typing import Any

from linkaudit.core.models import Document, PageFeatures
from linkaudit.core.packed_links import PackedLinks, hrefs_and_kinds, packed
from linkaudit.core.processes import python_command
from linkaudit.parsers.html import read_page

_PAGES_BEFORE_START, _PENDING_BEFORE_START = 30, 100  # a small site is done before a process has started
_LENGTH_BYTES = 4
_SLOW_BYTES, _SLOW_TAGS = 2 << 20, 20_000


def may_be_slow(body: bytes) -> bool:
    """Parsing it here could hold the event loop until other requests time out. Deep nesting takes quadratic time."""
    return len(body) > _SLOW_BYTES or (len(body) > 3 * _SLOW_TAGS and body.count(b"<") > _SLOW_TAGS)


def _frame(value: Any) -> bytes:
    data = marshal.dumps(value)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def serve() -> None:
    """The second process. It ends when its parent closes the socket, or dies."""
    connection = socket.socket(fileno=0)
    source = connection.makefile("rb")
    gc.set_threshold(20_000)
    connection.sendall(_frame(None))  # it is ready
    while length := int.from_bytes(source.read(_LENGTH_BYTES)):
        page = read_page(**marshal.loads(source.read(length)))
        rest = (page.base, page.encoding, page.markdown, page.texts)
        connection.sendall(
            _frame(((*hrefs_and_kinds(page.links), packed(page.links)), page.anchors, vars(page.features), *rest))
        )


class ParserProcess:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._has_spare_core = cores > 1
        self._has_started = asyncio.Event()  # or has failed to
        self._pages = 0
        self._task: asyncio.Task[None] | None = None
        self._writer: asyncio.StreamWriter | None = None  # while the process is ready
        self._waiting: deque[asyncio.Future[Any]] = deque()

    @property
    def is_ready(self) -> bool:
        return self._writer is not None

    async def read_page(self, arguments: dict[str, Any], pending: int) -> Document | None:
        """None if the caller should parse the page itself, as the process is not running yet or has died."""
        self._pages += 1
        is_large = self._task or self._pages >= _PAGES_BEFORE_START or pending >= _PENDING_BEFORE_START
        is_slow = may_be_slow(arguments["body"])
        # On Windows a socket can't be a process's stdin.
        if sys.platform == "win32" or not (is_slow or (self._has_spare_core and is_large)):
            return None
        self._task = self._task or asyncio.create_task(self._run())
        if is_slow:
            await self._has_started.wait()
        if self._writer is None:
            return None
        self._waiting.append(reply := asyncio.get_running_loop().create_future())
        self._writer.write(_frame(arguments))
        if (fields := await reply) is None:
            return None
        links, anchors, features, *rest = fields
        return Document("page", PackedLinks(*links), anchors, PageFeatures(**features), *rest)

    async def _run(self) -> None:
        ours, theirs = socket.socketpair()
        command = python_command(f"from {__name__} import serve; serve()")
        with theirs:
            process = subprocess.Popen(
                **command,
                stdin=theirs.fileno(),
                stdout=DEVNULL,
                stderr=DEVNULL,
                start_new_session=True,
            )
        reader, writer = await asyncio.open_connection(sock=ours)
        try:
            while True:
                length = int.from_bytes(await reader.readexactly(_LENGTH_BYTES))
                self._deliver(marshal.loads(await reader.readexactly(length)))
                self._writer = writer
                self._has_started.set()
        except (EOFError, OSError):
            return
        finally:
            self._writer = None
            self._has_started.set()
            writer.close()
            process.kill()
            process.wait()
            while self._waiting:
                self._deliver(None)

    def _deliver(self, fields: Any) -> None:
        if self._waiting and not (reply := self._waiting.popleft()).done():
            reply.set_result(fields)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
