"""What both spiders share: options, the audit, and requests."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from twisted.internet.defer import CancelledError
from twisted.python.failure import Failure

from linkaudit import settings as defaults
from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.core.models import Link, Need, Target
from linkaudit.core.options import Options, load_options
from linkaudit.crawl.controller import Audit
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.crawl.link_resolver import every_page
from linkaudit.crawl.session import completed, open_session
from linkaudit.crawl.slow_pages import TIMEOUT_FACTOR
from linkaudit.download.extras import check_extras
from linkaudit.download.internals import pass_over_scraper
from linkaudit.reports.destinations import prepare_feeds
from linkaudit.reports.logs import SCRAPYD_JOB

_SCRAPYD_ARGUMENTS = ("_job", "_version")


class AuditSpider(Spider):
    options: Options
    audit: Audit
    only_reports = False

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """The spiders bring their components along, so they also run from another project."""
        for name in dir(defaults):
            if name.isupper() and name not in defaults.process_settings and not settings.getpriority(name):
                settings.set(name, getattr(defaults, name), priority="default")
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        own = {name: kwargs.pop(name) for name in _SCRAPYD_ARGUMENTS if name in kwargs}
        if "_job" in own:
            crawler.settings.setdict({SCRAPYD_JOB: True, "LOG_LEVEL": "INFO"}, priority="spider")
        spider = super().from_crawler(crawler, *args, **own)
        spider.options = options = completed(load_options(spider.default_options() | kwargs), cls.only_reports)
        prepare_feeds(spider, crawler.settings, options)
        if not cls.only_reports:
            check_extras(options, crawler.settings)
        should_crawl = _predicate_in(crawler.settings)
        session = open_session(options, cls.only_reports)
        with session.store.database.explaining():
            spider.audit = Audit(crawler, session, spider, should_crawl)
        for signal in (signals.spider_error, signals.item_error):
            crawler.signals.connect(spider._on_logged_error, signal)
        crawler.signals.connect(spider._set_up_engine, signals.engine_started)
        return spider

    def default_options(self) -> dict[str, Any]:
        """Options that a subclass states as Scrapy's usual attributes."""
        return {}

    async def start(self) -> AsyncIterator[Any]:
        """The scheduler takes the seeds from the store, which is what lets an audit resume."""
        for _ in ():
            yield

    def _set_up_engine(self) -> None:
        if not self.settings.getdict("SPIDER_MIDDLEWARES"):
            pass_over_scraper(self.crawler.engine, self._has_callback)

    def _has_callback(self, response: Response) -> bool:
        fetch: Fetch | None = response.meta.get(META_KEY)
        return fetch is None or (fetch.was_read and self.callback_for(fetch.target) is not None)

    def request_for(self, fetch: Fetch) -> Request:
        return Request(
            urls.split_userinfo(fetch.url)[0] if "@" in fetch.url else fetch.url,
            callback=self._on_response,
            errback=self._on_failure,
            dont_filter=True,
            meta={
                META_KEY: fetch,
                "verbatim_url": True,
                "download_timeout": self.options.timeout * (TIMEOUT_FACTOR if fetch.target.need & Need.LAST_TRY else 1),
            },
        )

    def _on_response(self, response: Response) -> Any:
        fetch: Fetch = response.meta[META_KEY]
        callback = self.callback_for(fetch.target) if fetch.was_read else None
        return callback(response) if callback else None

    def _on_failure(self, failure: Failure) -> None:
        """A failed download is an answer, and never comes here. This is a fault in code, or the audit closing."""
        if not isinstance(failure.value, asyncio.CancelledError | CancelledError):
            self.audit.fail(failure.value or RuntimeError())

    def _on_logged_error(self, failure: Failure) -> None:
        self.audit.fail(failure.value or RuntimeError(), is_logged=True)

    def callback_for(self, target: Target) -> Callable[[Response], Any] | None:
        """A subclass's callback for a page that was read."""
        return None

    def pages_to_read(
        self, response: Response, source: Target, candidates: dict[str, str]
    ) -> Iterable[tuple[str, int | None]]:
        return every_page(candidates)

    def is_subclassed(self) -> bool:
        """A subclass's code may look at pages and choose among them, so no shortcut may go round it."""
        return type(self).__module__.partition(".")[0] != "linkaudit"

    def sitemap_entries(self, entries: list[Link]) -> list[Link]:
        return entries


def _predicate_in(settings: BaseSettings) -> Callable[[str], bool] | None:
    named = settings.get("LINKAUDIT_SHOULD_CRAWL")
    try:
        return load_object(named) if named else None
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise UsageError(f"invalid LINKAUDIT_SHOULD_CRAWL: {error}") from None
