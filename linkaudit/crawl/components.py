"""How a Scrapy component finds the crawl that it serves."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkaudit.crawl.controller import Crawl


def crawl_of(crawler: Crawler) -> Crawl | None:
    """None for a spider that is not an audit."""
    crawl = getattr(crawler.spider, "crawl", None)
    return crawl if isinstance(crawl, Crawl) else None


def has_users_components(crawler: Crawler) -> bool:
    """True if code other than Scrapy's and ours may see an audit's requests, responses or items."""
    engine = crawler.engine
    managers = (crawler.extensions, engine.downloader.middleware, engine.scraper.spidermw, engine.scraper.itemproc)
    components = [crawler.spider, *(component for manager in managers for component in manager.middlewares)]
    return not all(type(one).__module__.startswith(("scrapy.", "linkaudit.")) for one in components)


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
