"""Room for slow work on a response, such as rendering it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from linkaudit.crawl.hosts import Hosts


class Workshop:
    """While responses wait for their turn, no more of the site's links are requested, so they don't pile up."""

    def __init__(self, hosts: Hosts, size: int) -> None:
        self._hosts = hosts
        self._places = asyncio.Semaphore(size)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        site = self._hosts.site
        site.gates += 1
        try:
            await self._places.acquire()
        finally:
            site.gates -= 1
            self._hosts.wake_host(site)
        try:
            yield
        finally:
            self._places.release()
