"""How a Scrapy component finds the crawl that it serves."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkaudit.crawl.controller import Crawl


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
