"""Running one audit to its end, for `linkaudit` and for `scrapy crawl`."""

import asyncio
import contextlib
import gc
import logging
import os
import sys
from pathlib import Path
from typing import Any, cast

from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings

from linkaudit.core import interrupts
from linkaudit.core.errors import Exit, LinkauditError, UsageError
from linkaudit.extensions import SummaryWriter
from linkaudit.results.summary.model import Summary

_FILE_DESCRIPTORS = 8192


def new_process(log_level: str | None = None, overrides: dict[str, Any] | None = None) -> AsyncCrawlerProcess:
    settings = Settings()
    settings.setmodule("linkaudit.settings", priority="project")
    if module := os.environ.get("SCRAPY_SETTINGS_MODULE"):
        sys.path.append(str(Path.cwd()))  # where `scrapy` would find it too
        try:
            settings.setmodule(module, priority="project")
        except ImportError as error:
            raise UsageError(f"invalid SCRAPY_SETTINGS_MODULE: {error}") from None
    settings.setdict(overrides or {}, priority="cmdline")
    if log_level:
        if log_level.upper() not in logging.getLevelNamesMapping():
            raise UsageError(f"invalid log_level: {log_level!r} is not DEBUG, INFO, WARNING or ERROR")
        settings.set("LOG_LEVEL", log_level.upper(), priority="cmdline")
    process = AsyncCrawlerProcess(settings)
    logging.getLogger("scrapy").setLevel(settings["LOG_LEVEL"])  # or each response makes a record that is dropped
    return process


def run(process: CrawlerProcessBase, crawler: Crawler, arguments: dict[str, Any]) -> Summary:
    """Raises `LinkauditError` if the audit couldn't begin."""
    _tune_process()
    errors: list[BaseException] = []

    def keep_error(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            errors.append(error)

    crawl = process.crawl(crawler, **arguments)
    if isinstance(crawl, asyncio.Task):
        crawl.add_done_callback(keep_error)
    else:  # with FORCE_CRAWLER_PROCESS
        cast(Any, crawl).addErrback(lambda failure: errors.append(failure.value))
    interrupts.install_handlers()
    process.start(install_signal_handlers=False)
    gc.freeze()  # skips a slow full collection at exit
    if errors:
        raise errors[0]
    writer = crawler.get_extension(SummaryWriter)
    if writer is None or writer.summary is None:
        raise LinkauditError("the audit ended with no summary; see the error above")
    summary = writer.summary
    if interrupts.was_interrupted():
        summary.stopped_with = Exit.INTERRUPTED
    return summary


def _tune_process() -> None:
    # Each page makes thousands of short-lived objects, and each collection would also scan every imported module.
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):  # macOS starts with 256
            wanted = _FILE_DESCRIPTORS if hard == resource.RLIM_INFINITY else min(_FILE_DESCRIPTORS, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
