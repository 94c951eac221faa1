"""Sending the rows through the item pipelines, and the pipelines themselves."""

from typing import Any

from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from linkaudit import signals
from linkaudit.crawl.components import AuditComponent, crawl_of
from linkaudit.finishing import finish
from linkaudit.items import Row


class RowProcessor(ItemPipelineManager):
    """Runs `finishing.finish` as the spider closes, and sends its rows through the pipelines.

    Only this moment works however the crawl ended: items sent when idle are lost on Ctrl-C, and those sent from
    `spider_closed` come after the feeds have closed.
    """

    async def close_spider_async(self) -> None:
        assert self.crawler is not None
        crawl = crawl_of(self.crawler)
        assert crawl is not None
        self.crawler.signals.send_catch_log(signals.crawl_ended)
        with crawl.catching():
            for row in finish(crawl):
                if crawl.result is None:  # a pipeline has failed
                    break
                await self.crawler.engine.scraper.start_itemproc_async(row, response=None)
        await super().close_spider_async()


class ShowPipeline(AuditComponent):
    """Drops a row whose verdict is not shown, as when an earlier pipeline has changed it."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row) and self.crawl.result and item.verdict not in self.crawl.result.shown:
            raise DropItem("its verdict is not shown")
        return item


class DedupePipeline(AuditComponent):
    """Merges a page's links to one target into one row. They come together, worst first, each with their count."""

    _last: tuple[str, str] | None = None

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            if (item.source_url, item.target_url) == self._last:
                raise DropItem("a duplicate")
            self._last = (item.source_url, item.target_url)
        return item
