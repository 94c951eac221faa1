"""Work that runs beside the queue. It keeps the audit open until it ends, and is cancelled when the audit stops."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import ExitStack, asynccontextmanager, nullcontext
from typing import Any, TypeVar

from scrapy.exceptions import IgnoreRequest

from linkaudit.crawl.hosts import Host, HostLimiter

T = TypeVar("T")


class Tasks:
    def __init__(self, hosts: HostLimiter, on_error: Callable[[BaseException], None]) -> None:
        self._hosts = hosts
        self._on_error = on_error
        self._running: set[asyncio.Task[Any]] = set()
        self._is_cancelled = False

    def __bool__(self) -> bool:
        return bool(self._running)

    def start(self, work: Coroutine[Any, Any, T], pause: Host | None = None) -> asyncio.Task[T]:
        """The links of the host in `pause` wait until the work is done."""
        paused = ExitStack()
        if pause:
            paused.enter_context(self._hosts.pausing(pause))
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(lambda _: self._done(task, paused))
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

    def _done(self, task: asyncio.Task[Any], paused: ExitStack) -> None:
        self._running.discard(task)
        paused.close()
        self._hosts.on_ready()
        if not task.cancelled() and (error := task.exception()):
            self._on_error(error)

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
