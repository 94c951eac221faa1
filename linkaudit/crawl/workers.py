"""Parsing in other processes: to use a second core, as parsing holds the GIL, and to stop a parser that never ends."""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from linkaudit.core.models import Document
from linkaudit.parsers import worker

_PAGES_BEFORE_START = 30
_BACKLOG = 64  # pages that wait for the process. Past it, this one parses too
_SLOW_BYTES, _SLOW_TAGS = 2 << 20, 20_000


def may_be_slow(body: bytes) -> bool:
    """Parsing it here could hold the event loop until other requests time out. Deep nesting takes quadratic time."""
    return len(body) > _SLOW_BYTES or (len(body) > 3 * _SLOW_TAGS and body.count(b"<") > _SLOW_TAGS)


class Worker:
    """One process."""

    def __init__(self) -> None:
        self.replies: deque[asyncio.Future[bytes]] = deque()  # that are still to come
        self._has_started = asyncio.Event()  # or has failed to
        self._writer: asyncio.StreamWriter | None = None
        self._task = asyncio.create_task(self._serve())

    @property
    def is_ready(self) -> bool:
        return self._writer is not None and not self._writer.is_closing()

    async def run(self, parse: Callable[[], Document | None]) -> Document | None:
        """Raises EOFError if the process dies, or couldn't start."""
        await self._has_started.wait()
        if not (self._writer and self.is_ready):
            raise EOFError
        self.replies.append(reply := asyncio.get_running_loop().create_future())
        self._writer.write(pickle.dumps(parse))
        return worker.document_from(await reply)  # marshal raises EOFError for the empty reply

    async def _serve(self) -> None:
        try:
            process, connection = worker.start()
        except OSError:  # as with too few file descriptors
            self._has_started.set()
            return
        reader, writer = await asyncio.open_connection(sock=connection, limit=worker.BUFFER_BYTES)
        try:
            while True:
                length = int.from_bytes(await reader.readexactly(worker.LENGTH_BYTES))
                self._deliver(await reader.readexactly(length))
                self._writer = writer
                self._has_started.set()
        except (EOFError, OSError):
            return
        finally:
            self._has_started.set()
            writer.close()
            process.kill()
            process.wait()
            while self.replies:
                self._deliver(b"")

    def _deliver(self, data: bytes) -> None:
        if self.replies and not (reply := self.replies.popleft()).done():
            reply.set_result(data)

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])


class PageParser:
    """Shares pages between this process and a worker."""

    def __init__(self, pending: Callable[[], int]) -> None:
        """`pending` returns how many URLs are queued."""
        self._has_spare_core = worker.has_spare_core()
        self._pending = pending
        self._pages = 0
        self._worker: Worker | None = None

    @property
    def has_worker(self) -> bool:
        return self._worker is not None and self._worker.is_ready

    async def run(self, parse: Callable[[], Document], body: bytes) -> Document:
        self._pages += 1
        is_large = self._pages >= _PAGES_BEFORE_START or self._pending() >= worker.MANY_PAGES
        if not self._worker and ((self._has_spare_core and is_large) or may_be_slow(body)):
            self._worker = Worker()
        if self._worker:
            is_free = self._has_spare_core and self.has_worker and len(self._worker.replies) < _BACKLOG
            with suppress(EOFError):
                if (is_free or may_be_slow(body)) and (document := await self._worker.run(parse)):
                    return document
        return parse()

    async def close(self) -> None:
        if self._worker:
            await self._worker.close()
