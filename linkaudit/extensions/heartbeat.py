"""What must happen even while no response arrives: commits, max_time, and stopping."""

from __future__ import annotations

import asyncio
import time
from typing import cast

from scrapy import signals
from scrapy.crawler import Crawler

from linkaudit.checks.summary import INTERRUPTED, Stop
from linkaudit.core import interrupts
from linkaudit.core.errors import Exit
from linkaudit.core.options.values import seconds_in
from linkaudit.crawl.components import Component
from linkaudit.download import internals

_INTERVAL = 0.1


class Heartbeat(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        max_time = self.audit.options.max_time
        self._deadline = self.audit.began + seconds_in(max_time) if max_time else float("inf")
        self._closing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._beat, signals.engine_started)

    def _beat(self) -> None:
        audit, engine = self.audit, self.crawler.engine
        if audit.is_done:
            return
        if interrupts.was_interrupted():
            audit.halt(INTERRUPTED)
        elif internals.is_closing(engine):
            audit.halt(Stop("Scrapy closed the spider early", Exit.FAILED) if engine.running else INTERRUPTED)
        elif time.monotonic() > self._deadline:
            audit.halt(Stop(f"stopped at max_time ({audit.options.max_time})", Exit.FAILED))
        if not audit.stop:
            audit.commit()
        if not audit.stop or (not engine.running and not internals.is_closing(engine)):
            asyncio.get_running_loop().call_later(_INTERVAL, self._beat)
            return
        cast(internals.DirectDownloader, engine.downloader).abort()
        if not internals.is_closing(engine):
            self._closing = asyncio.create_task(engine.close_spider_async(reason="incomplete"))
