"""Feed exports that set the exit status when they fail, and that keep the earlier report when an audit fails."""

import asyncio
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import build_from_crawler, load_object

from linkaudit.core.errors import UsageError
from linkaudit.core.text import without_keys
from linkaudit.crawl.components import crawl_of
from linkaudit.reports.feeds.destinations import STDOUT
from linkaudit.reports.feeds.storages import FileStorage, S3Storage, TempFileStorage

_SAY_WHY = ("markdown", "md", "junit")  # formats that say why an audit failed, even with no row


async def deliver(crawler: Crawler, uri: str, data: bytes) -> None:
    """Write one small JSON file through the storages of the feeds."""
    storages = crawler.settings.getwithbase("FEED_STORAGES")
    storage_class = load_object(storages.get(urlparse(uri).scheme) or storages["file"])
    storage = build_from_crawler(
        storage_class, crawler, uri, feed_options={"format": "json", "overwrite": uri != STDOUT}
    )
    file = storage.open(crawler.spider)
    file.write(data)
    await ensure_awaitable(storage.store(file))


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        crawl = crawl_of(crawler)
        assert crawl is not None
        self._crawl = crawl
        try:
            super().__init__(crawler)
        except Exception as error:
            if not crawler.settings.getdict("FEEDS"):
                raise
            # For some errors Scrapy would only log, and crawl without any feed.
            raise UsageError(f"can't set up the reports: {str(error) or 'see the error above'}") from None
        self.failures: dict[str, str] = {}
        self.written: list[str] = []
        self.urls: dict[str, str] = {}  # by format

    def open_spider(self, spider: Spider) -> None:
        with self._crawl.catching():
            super().open_spider(spider)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        self._protect_earlier_reports()
        slots, kept = self.slots, []
        for slot in slots:
            self.slots = [slot]  # one at a time, so that a failure affects only its own feed
            try:
                super().item_scraped(item, spider)
                kept += self.slots
            except Exception as error:
                self._fail(slot, error)
        self.slots = kept

    async def close_spider(self, spider: Spider) -> None:
        self._protect_earlier_reports()
        summary = self._crawl.result.summary if self._crawl.result else None
        deliveries = []
        for slot in self.slots:
            if summary is None or (summary.has_no_results and not slot.itemcount and slot.format not in _SAY_WHY):
                _discard(slot)
            elif slot.itemcount or (slot.store_empty and slot.batch_id == 1):
                deliveries.append(self._deliver(slot))
        await asyncio.gather(*deliveries)  # so that a slow upload doesn't delay the other reports
        self.slots = []
        await super().close_spider(spider)

    def _protect_earlier_reports(self) -> None:
        """An audit that read no page replaces no file, and an incomplete one doesn't replace its baseline."""
        summary, baseline = self._crawl.result and self._crawl.result.summary, self._crawl.context.options.baseline
        if not summary or summary.complete:
            return
        for slot in list(self.slots):
            path = Path(slot.storage.path).resolve() if isinstance(slot.storage, FileStorage) else None
            is_baseline = baseline and path == Path(baseline).resolve()
            if is_baseline:
                summary.hints.append(f"{baseline} is the baseline, so this incomplete audit did not replace it.")
            if is_baseline or (summary.has_no_results and slot.uri != STDOUT and _may_hold_report(path, slot.format)):
                self.slots.remove(slot)
                _discard(slot)

    async def _deliver(self, slot: FeedSlot) -> None:
        try:
            slot.start_exporting()
            slot.finish_exporting()
            file: Any = slot.file
            if isinstance(file, PostProcessingManager):
                file.close()
                file = file.file
            await ensure_awaitable(slot.storage.store(file))
        except Exception as error:
            self._fail(slot, error)
        else:
            self.written.append(without_keys(slot.uri))
            if isinstance(slot.storage, FileStorage | S3Storage):
                self.urls[slot.format] = slot.storage.url
            self.crawler.stats.inc_value(f"feedexport/success_count/{type(slot.storage).__name__}")

    def _fail(self, slot: FeedSlot, error: Exception) -> None:
        self.failures[without_keys(slot.uri)] = cause_of(error)
        self.crawler.stats.inc_value(f"feedexport/failed_count/{type(slot.storage).__name__}")
        _discard(slot)


def _may_hold_report(path: Path | None, format_name: str) -> bool:
    """GitHub makes the file of a step's summary before the step runs. Empty JSON Lines is a report."""
    return path is None or (path.exists() and (path.stat().st_size > 0 or format_name not in _SAY_WHY))


def _discard(slot: FeedSlot) -> None:
    if isinstance(slot.storage, TempFileStorage):
        slot.storage.discard()
