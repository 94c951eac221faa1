"""Feed exports that set the exit status when they fail, and that keep the earlier report when an audit fails."""

from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.utils.defer import ensure_awaitable

from linkaudit.core.errors import UsageError
from linkaudit.core.text import without_keys
from linkaudit.crawl.components import crawl_of
from linkaudit.reports.feeds.destinations import STDOUT
from linkaudit.reports.feeds.storages import FileStorage, S3Storage, TempFileStorage

_SAY_WHY = ("markdown", "md", "junit")  # formats that say why an audit failed, even with no row


async def deliver(storage: Any, spider: Spider | None, data: bytes) -> None:
    try:
        file = storage.open(spider)
        file.write(data)
        await ensure_awaitable(storage.store(file))
    finally:
        _discard(storage)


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
                _discard(slot.storage)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        """For each feed, and each batch of one. Scrapy's own would only log a failure."""
        summary = self._crawl.result.summary if self._crawl.result else None
        if summary is None or (summary.has_no_results and not slot.itemcount and slot.format not in _SAY_WHY):
            _discard(slot.storage)
        elif slot.itemcount or (slot.store_empty and slot.batch_id == 1):
            try:
                slot.start_exporting()
                slot.finish_exporting()
                await ensure_awaitable(slot.storage.store(self._get_file(slot)))
            except Exception as error:
                self._fail(slot, error)
                return
            self.written.append(without_keys(slot.uri))
            if isinstance(slot.storage, FileStorage | S3Storage):
                self.urls[slot.format] = slot.storage.url
            self.crawler.stats.inc_value(f"feedexport/success_count/{type(slot.storage).__name__}")

    def _fail(self, slot: FeedSlot, error: Exception) -> None:
        self.failures[without_keys(slot.uri)] = cause_of(error)
        self.crawler.stats.inc_value(f"feedexport/failed_count/{type(slot.storage).__name__}")
        _discard(slot.storage)


def _may_hold_report(path: Path | None, format_name: str) -> bool:
    """GitHub makes the file of a step's summary before the step runs. Empty JSON Lines is a report."""
    return path is None or (path.exists() and (path.stat().st_size > 0 or format_name not in _SAY_WHY))


def _discard(storage: object) -> None:
    if isinstance(storage, TempFileStorage):
        storage.discard()
