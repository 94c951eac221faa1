"""From findings to items, and the pipelines that the items pass."""

from __future__ import annotations

from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from linkaudit import signals
from linkaudit.checks.summary import Summary
from linkaudit.core.models import PROBLEMS, Verdict
from linkaudit.core.options.values import verdicts_in
from linkaudit.crawl.components import Component, audit_of
from linkaudit.crawl.conclusion import conclude
from linkaudit.crawl.controller import Audit
from linkaudit.items import Row


class FindingsProcessor(ItemPipelineManager):
    """Sends the rows through the pipelines as the spider closes.

    This is the one moment that serves however the crawl ended: items sent when idle are lost on Ctrl-C, and those
    sent from `spider_closed` come after the feeds have closed.
    """

    async def close_spider_async(self) -> None:
        assert self.crawler is not None
        audit = audit_of(self.crawler)
        self.crawler.signals.send_catch_log(signals.crawl_ended)
        try:
            audit.result = conclude(audit)
            summary = audit.summary = audit.result.summary
            stop = audit.stop
            for row in audit.store.results.rows(_shown(audit, summary)):
                await self.crawler.engine.scraper.start_itemproc_async(row, response=None)
                if audit.stop is not stop:  # a pipeline failed, so the rows are not all there
                    audit.summary = None
                    break
        except Exception as error:
            audit.summary = None
            audit.fail(error)
        await super().close_spider_async()


def _shown(audit: Audit, summary: Summary | None) -> frozenset[Verdict]:
    """An audit that got nowhere has only the row that says why, and that must not be hidden."""
    if summary and summary.has_no_results:
        return frozenset(PROBLEMS)
    return verdicts_in(audit.options.show)


class ShowPipeline(Component):
    """Keeps the rows whose verdict `show` names."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._wanted = verdicts_in(self.audit.options.show)

    def process_item(self, item: Any) -> Any:
        summary = self.audit.summary
        if (
            isinstance(item, Row)
            and ItemAdapter(item)["verdict"] not in self._wanted
            and not (summary and summary.has_no_results)
        ):
            raise DropItem("its verdict is not shown")
        return item


class DedupePipeline:
    """One row for each (page, target). Rows arrive sorted, so only the last need be remembered."""

    def __init__(self) -> None:
        self._last: tuple[str, str] | None = None

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            row = ItemAdapter(item)
            pair = (row["source_url"], row["target_url"])
            if pair == self._last:
                raise DropItem("a duplicate")
            self._last = pair
        return item
