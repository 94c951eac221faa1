"""Work that runs beside the queue, and keeps the audit open until it ends."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from linkaudit.crawl.hosts import Host, Hosts


class Tasks:
    def __init__(self, hosts: Hosts, on_error: Callable[[BaseException], None]) -> None:
        self._hosts = hosts
        self._on_error = on_error
        self._running: set[asyncio.Task[None]] = set()

    def __bool__(self) -> bool:
        return bool(self._running)

    def start(self, work: Coroutine[Any, Any, None], threshold: Host | None = None) -> None:
        """With `gate`, that host's links wait until the work is done."""
        if threshold:
            threshold.gates += 1
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(lambda _: self._done(task, threshold))

    def _done(self, task: asyncio.Task[None], threshold: Host | None) -> None:
        self._running.discard(task)
        if threshold:
            threshold.gates -= 1
        self._hosts.wake_host(threshold or self._hosts.site)
        if not task.cancelled() and (error := task.exception()):
            self._on_error(error)

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()
