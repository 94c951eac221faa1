"""Feeds that fail before the crawl if they can, and that never cost the user an earlier report."""

from __future__ import annotations

import importlib.util
import os
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import build_from_crawler, load_object

from linkaudit.core.errors import UsageError
from linkaudit.crawl.access import audit_of
from linkaudit.items import Row
from linkaudit.options import Options
from linkaudit.reports.pages import check_folder
from linkaudit.storages import FileStorage, S3Storage, is_a_stream

FORMAT_OPTIONS = {
    "json_out": "json",
    "jsonl_out": "jsonlines",
    "csv_out": "csv",
    "html_out": "html",
    "junit_out": "junit",
    "markdown_out": "markdown",
}
STDOUT = "stdout:"


def prepare_feeds(settings: BaseSettings, options: Options) -> None:
    """Add a feed for each `*_out` option, and refuse any feed that can't work."""
    feeds = settings.getdict("FEEDS")
    for option, format_name in FORMAT_OPTIONS.items():
        if place := getattr(options, option):
            uri = uri_of(place)
            if _identity(uri) in map(_identity, [*feeds, *filter(None, [options.summary_out])]):
                raise UsageError(f"two reports would be written to {place}")
            feeds[uri] = {"format": format_name, "overwrite": uri != STDOUT, "item_classes": [Row]}
    formats = settings.getwithbase("FEED_EXPORTERS")
    for uri, feed in feeds.items():
        check_destination(str(uri), settings, options)
        if feed_complete_default_values_from_settings(feed, settings, str(uri)).get("format") not in formats:
            raise UsageError(f"{shown(str(uri))} has no format that we know; use one of {', '.join(formats)}")
    if options.pages_out:
        check_folder(options.pages_out)
    if options.summary_out:
        check_destination(uri_of(options.summary_out), settings, options)
    settings.set("FEEDS", feeds, priority="cmdline")


def _identity(place: object) -> object:
    uri = uri_of(str(place))
    return uri if uri == STDOUT or "://" in uri else Path(uri).resolve()


def uri_of(place: str) -> str:
    return STDOUT if place == "-" else place


async def deliver(crawler: Crawler, place: str, data: bytes) -> None:
    """Write one small file through the storages of the feeds."""
    uri = uri_of(place)
    storages = crawler.settings.getwithbase("FEED_STORAGES")
    storage_class = load_object(storages.get(urlparse(uri).scheme) or storages["file"])
    storage = build_from_crawler(storage_class, crawler, uri, feed_options={"overwrite": uri != STDOUT})
    file = storage.open(crawler.spider)
    file.write(data)
    await ensure_awaitable(storage.store(file))


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def shown(uri: str) -> str:
    """Without the keys that a storage URI may hold."""
    scheme, mark, rest = uri.partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme}{mark}{authority.rpartition('@')[2]}{slash}{path}"


def check_destination(uri: str, settings: BaseSettings, options: Options) -> None:
    scheme = "" if PureWindowsPath(uri).drive else urlparse(uri).scheme
    if scheme not in settings.getwithbase("FEED_STORAGES"):
        raise UsageError(f"can't write to {shown(uri)}: {scheme}: is not a kind of storage that we know")
    if scheme == "s3" and not importlib.util.find_spec("boto3"):
        raise UsageError(f"can't write to {shown(uri)}: S3 needs boto3; run: pip install boto3")
    if scheme == "s3" and not (urlparse(uri).hostname and urlparse(uri).path.strip("/")):
        raise UsageError(f"can't write to {shown(uri)}: write it as s3://bucket/name")
    if scheme not in ("", "file"):
        return
    path = Path(FileFeedStorage(uri).path).resolve()
    folder = next(parent for parent in path.parents if parent.exists())
    if any(
        name and path == Path(name).resolve() for name in (options.db, options.config, options.ca_file, *options.urls)
    ):
        raise UsageError(f"can't write to {uri}: it is one of the audit's inputs")
    if path.is_dir():
        raise UsageError(f"can't write to {uri}: it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise UsageError(f"can't write to {uri}: Permission denied")
    try:
        if not is_a_stream(Path(uri)):
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"can't write to {uri}: {error.strerror}") from None


class Feeds(FeedExporter):
    """Scrapy's feed exports, with every failure kept for the exit status."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._audit = audit_of(crawler)
        self.failures: dict[str, str] = {}
        self.written: list[str] = []

    def item_scraped(self, item: Any, spider: Spider) -> None:
        self._spare_earlier_reports()
        slots, kept = self.slots, []
        for slot in slots:
            self.slots = [slot]  # one at a time, so that a failure is laid to its own feed and spares the rest
            try:
                super().item_scraped(item, spider)
                kept += self.slots
            except Exception as error:
                self._fail(slot, error)
        self.slots = kept

    async def close_spider(self, spider: Spider) -> None:
        self._spare_earlier_reports()
        summary = self._audit.summary
        for slot in self.slots:
            if summary is None or (summary.got_nowhere and not slot.itemcount):
                _discard(slot)
            elif slot.itemcount or (slot.store_empty and slot.batch_id == 1):
                await self._deliver(slot)
        self.slots = []
        await super().close_spider(spider)

    def _spare_earlier_reports(self) -> None:
        """An audit that got nowhere writes only where there is nothing to lose."""
        if self._audit.summary and self._audit.summary.got_nowhere:
            self.slots = [slot for slot in self.slots if slot.uri == STDOUT or _is_new_file(slot)]

    async def _deliver(self, slot: FeedSlot) -> None:
        try:
            slot.start_exporting()
            slot.finish_exporting()
            await ensure_awaitable(slot.storage.store(self._get_file(slot)))
        except Exception as error:
            self._fail(slot, error)
        else:
            self.written.append(shown(slot.uri))
            self.crawler.stats.inc_value(f"feedexport/success_count/{type(slot.storage).__name__}")

    def _fail(self, slot: FeedSlot, error: Exception) -> None:
        self.failures[shown(slot.uri)] = cause_of(error)
        self.crawler.stats.inc_value(f"feedexport/failed_count/{type(slot.storage).__name__}")
        _discard(slot)


def _is_new_file(slot: FeedSlot) -> bool:
    return isinstance(slot.storage, FileStorage) and not Path(slot.storage.path).exists()


def _discard(slot: FeedSlot) -> None:
    if isinstance(slot.storage, FileStorage | S3Storage):
        slot.storage.discard()
