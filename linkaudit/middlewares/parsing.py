"""Handing the site's pages to a second process to parse. What it doesn't take is parsed when it is recorded."""

import asyncio

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkaudit.core.models import FetchResult, Need
from linkaudit.crawl import parsing
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job
from linkaudit.crawl.tasks import ProcessingLimit
from linkaudit.parsers.html_process import ParserProcess

_SLOW_RESPONSE = 0.025
_AT_ONCE = 16
_NEEDS = Need.CRAWL | Need.VISIT


class ParserProcessMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._process = ParserProcess()
        self._limit = ProcessingLimit(self.crawl.hosts, _AT_ONCE)
        self._with_markdown = bool(self.context.options.pages_out)
        crawler.signals.connect(self._process.close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        result: FetchResult | None = request.meta.get(RESULT_KEY)
        if result is None or not result.has_body or result.document:
            return response
        job: Job = request.meta[JOB_KEY]
        if (result.seconds or 0) > _SLOW_RESPONSE and self.crawl.hosts.queue_of(job).targets:
            self.crawl.hosts.on_ready()
            await asyncio.sleep(0.001)  # the next request goes out first, and the server works while we parse
        if result.is_html and job.target_id and job.need & (_NEEDS | Need.SITEMAP) == _NEEDS:
            arguments = parsing.page_arguments(job, result, response.body, True, self._with_markdown)
            async with self._limit.acquire():
                document = await self._process.read_page(arguments)
            if document:
                request.meta[RESULT_KEY] = parsing.with_page(result, document)
        return response
