"""Parsing pages in a second process, so that a large site uses a second core. Parsing holds the GIL."""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable

from linkaudit.core.models import Document
from linkaudit.parsers import worker, worker_start

_PAGES_BEFORE_START = 30
_BACKLOG = 64  # pages that wait for the process. Past it, this one parses too
_SLOW_BYTES, _SLOW_TAGS = 2 << 20, 20_000


def may_be_slow(body: bytes) -> bool:
    """Parsing it here could hold the event loop until other requests time out. Deep nesting takes quadratic time."""
    return len(body) > _SLOW_BYTES or (len(body) > 3 * _SLOW_TAGS and body.count(b"<") > _SLOW_TAGS)


class ParserProcess:
    def __init__(self, pending: Callable[[], int]) -> None:
        """`pending` returns how many URLs are queued."""
        self._has_spare_core = worker_start.has_spare_core()
        self._pending = pending
        self._has_started = asyncio.Event()  # or has failed to
        self._pages = 0
        self._task: asyncio.Task[None] | None = None
        self._writer: asyncio.StreamWriter | None = None  # while the process is ready
        self._waiting: deque[asyncio.Future[bytes]] = deque()

    @property
    def is_ready(self) -> bool:
        return self._writer is not None

    async def run(self, parse: Callable[[], Document], body: bytes) -> Document | None:
        """None if the caller should call `parse` itself, as the process is not running, or is behind."""
        self._pages += 1
        is_large = self._task or self._pages >= _PAGES_BEFORE_START or self._pending() >= worker_start.MANY_PAGES
        is_wanted = self._has_spare_core and is_large and len(self._waiting) < _BACKLOG
        is_slow = not (is_wanted and self._writer) and may_be_slow(body)
        if not (worker_start.IS_SUPPORTED and (is_wanted or is_slow)):
            return None
        self._task = self._task or asyncio.create_task(self._serve())
        if is_slow:
            await self._has_started.wait()
        if self._writer is None or self._writer.is_closing():  # it has died, and `_serve` has yet to notice
            return None
        self._waiting.append(reply := asyncio.get_running_loop().create_future())
        self._writer.write(pickle.dumps(parse))
        return worker.document_from(data) if (data := await reply) else None

    async def _serve(self) -> None:
        try:
            process, connection = worker_start.start()
        except OSError:  # as with too few file descriptors. This process parses the pages instead
            self._has_started.set()
            return
        reader, writer = await asyncio.open_connection(sock=connection, limit=worker_start.BUFFER_BYTES)
        try:
            while True:
                length = int.from_bytes(await reader.readexactly(worker.LENGTH_BYTES))
                self._deliver(await reader.readexactly(length))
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
                self._deliver(b"")

    def _deliver(self, data: bytes) -> None:
        if self._waiting and not (reply := self._waiting.popleft()).done():
            reply.set_result(data)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
