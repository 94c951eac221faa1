"""Work that runs beside the queue. It keeps the audit open until it ends, and is cancelled when the audit stops."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext
from typing import Any, TypeVar

from scrapy.exceptions import IgnoreRequest

from linkaudit.crawl.hosts.limiter import Host, HostLimiter
from linkaudit.crawl.part import CrawlPart

T = TypeVar("T")
_MAX_BYTES_IN_FLIGHT = 24 << 20


class Tasks(CrawlPart):
    def _set_up(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._is_cancelled = False

    def __bool__(self) -> bool:
        return bool(self._running)

    def start(self, work: Coroutine[Any, Any, T], pause: Host | None = None) -> asyncio.Task[T]:
        """The links of the host in `pause` wait until the work is done."""
        task = asyncio.create_task(work)
        self._running.add(task)
        if pause:
            paused = ExitStack()
            paused.enter_context(self.crawl.hosts.pausing(pause))
            task.add_done_callback(lambda _: paused.close())
        task.add_done_callback(self._done)
        if self._is_cancelled:
            task.cancel()
        return task

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """For slow work in a middleware. Scrapy waits for every download before it closes."""
        task = self.start(work)
        await asyncio.wait([task])
        if task.cancelled() or task.exception():
            raise IgnoreRequest
        return task.result()

    def _done(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        self.crawl.hosts.on_ready()
        if not task.cancelled() and (error := task.exception()):
            self.crawl.fail(error)

    def cancel(self) -> None:
        self._is_cancelled = True
        for task in self._running:
            task.cancel()


class ProcessingLimit:
    """Limits slow work on responses. While one waits, the site is paused, so that responses don't pile up."""

    def __init__(self, hosts: HostLimiter, size: int) -> None:
        self._hosts = hosts
        self._semaphore = asyncio.Semaphore(size)

    @asynccontextmanager
    async def acquire(self) -> AsyncIterator[None]:
        with self._hosts.pausing(self._hosts.site) if self._semaphore.locked() else nullcontext():
            await self._semaphore.acquire()
        try:
            yield
        finally:
            self._semaphore.release()


class BytesInFlight:
    """The bodies that wait to be parsed. New requests wait for room, and so does decompression."""

    def __init__(self) -> None:
        self._bytes = 0
        self._has_shrunk = asyncio.Event()

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        self._bytes += size
        try:
            yield
        finally:
            self._bytes -= size
            self._has_shrunk.set()

    @property
    def is_full(self) -> bool:
        return self._bytes > _MAX_BYTES_IN_FLIGHT

    async def wait_for_room(self) -> None:
        while self.is_full:
            self._has_shrunk.clear()
            await self._has_shrunk.wait()
