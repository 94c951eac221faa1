"""Sending the rows through the item pipelines, and the pipelines themselves."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.extensions.corestats import CoreStats
from scrapy.pipelines import ItemPipelineManager
from scrapy.signals import item_scraped

from linkaudit import signals
from linkaudit.crawl.components import AuditComponent, crawl_of, has_users_components
from linkaudit.crawl.receivers import receivers_of
from linkaudit.items import Row
from linkaudit.reports.feeds.extension import Feeds
from linkaudit.reports.pages import write_pages
from linkaudit.reports.terminal.patch import print_patch


class RowProcessor(ItemPipelineManager):
    """Sends the rows through the pipelines as the spider closes.

    Only this moment works however the crawl ended: items sent when idle are lost on Ctrl-C, and those sent from
    `spider_closed` come after the feeds have closed.
    """

    async def close_spider_async(self) -> None:
        assert self.crawler is not None
        crawl = crawl_of(self.crawler)
        assert crawl is not None
        self.crawler.signals.send_catch_log(signals.crawl_ended)
        with crawl.catching():
            result = crawl.finish()
            if result.context.options.pages_out and not result.summary.has_no_results:
                write_pages(result.context.options.pages_out, result)
            if result.summary.fixes and result.summary.fixes.are_pending:
                print_patch(result.summary.fixes)
            send = self._sender(self.crawler)
            for row in result.context.store.results.rows(result.shown):
                if crawl.result is None:  # a pipeline has failed
                    break
                await send(row)
        await super().close_spider_async()

    def _sender(self, crawler: Crawler) -> Callable[[Row], Awaitable[None]]:
        """The scraper starts a task for each receiver of each item. Only a user's own components may need that."""
        receivers = receivers_of(crawler.signals, item_scraped)
        owners = (getattr(receiver, "__self__", receiver) for receiver in receivers)
        if has_users_components(crawler) or not all(
            isinstance(one, CoreStats | Feeds | RowCollector) for one in owners
        ):
            return partial(crawler.engine.scraper.start_itemproc_async, response=None)

        async def send(row: Row) -> None:
            with suppress(DropItem):
                await self.process_item_async(row)
                for receiver in receivers:
                    receiver(item=row, spider=crawler.spider)

        return send


class RowCollector:
    """Keeps the rows for `linkaudit.audit`."""

    def __init__(self) -> None:
        self.rows: list[Row] = []

    def item_scraped(self, item: object, spider: object) -> None:
        if isinstance(item, Row):
            self.rows.append(item)


class ShowPipeline(AuditComponent):
    """Drops a row if an earlier pipeline has given it a verdict that is not shown."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row) and self.crawl.result and item.verdict not in self.crawl.result.shown:
            raise DropItem("its verdict is not shown")
        return item


class DedupePipeline(AuditComponent):
    """One row for each page and target. Rows arrive sorted, so only the last is remembered."""

    _last: tuple[str, str] | None = None

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            if (item.source_url, item.target_url) == self._last:
                raise DropItem("a duplicate")
            self._last = (item.source_url, item.target_url)
        return item
