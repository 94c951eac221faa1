"""The base classes of an audit's Scrapy components, which find the crawl that they serve."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkaudit.core.models import FetchResult
from linkaudit.crawl.controller import Crawl
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job


def crawl_of(crawler: Crawler) -> Crawl | None:
    """None for a spider that is not an audit."""
    crawl = getattr(crawler.spider, "crawl", None)
    return crawl if isinstance(crawl, Crawl) else None


class AuditComponent:
    """A middleware, pipeline or extension that is off for other spiders."""

    def __init__(self, crawler: Crawler) -> None:
        crawl = crawl_of(crawler)
        if crawl is None:
            raise NotConfigured
        self.crawler = crawler
        self.crawl = crawl
        self.context = crawl.context

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class ResultMiddleware(AuditComponent):
    """A response and a failed download are both results."""

    def process_result(self, request: Request, job: Job, result: FetchResult) -> Request | None:
        """Return a request to send in this one's place."""
        raise NotImplementedError

    def process_response(self, request: Request, response: Response) -> Request | Response:
        return self.process_exception(request, None) or response

    def process_exception(self, request: Request, exception: Any) -> Request | None:
        meta = request.meta
        return self.process_result(request, meta[JOB_KEY], meta[RESULT_KEY]) if RESULT_KEY in meta else None
