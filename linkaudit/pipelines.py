"""Sending the rows through the item pipelines, and the pipelines themselves."""

from typing import Any

from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from linkaudit import signals
from linkaudit.crawl.components import AuditComponent, crawl_of
from linkaudit.items import Row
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
            for row in result.context.store.results.rows(result.shown):
                if crawl.result is None:  # a pipeline has failed
                    break
                await self.crawler.engine.scraper.start_itemproc_async(row, response=None)
        await super().close_spider_async()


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
