"""How a Scrapy component finds the audit that it serves."""

from __future__ import annotations

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkaudit.crawl.controller import Audit


def audit_of(crawler: Crawler) -> Audit:
    audit = getattr(crawler.spider, "audit", None)
    if not isinstance(audit, Audit):
        raise NotConfigured("the spider is not one of linkaudit's")
    return audit


class Component:
    """A middleware, pipeline or extension of an audit."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.audit = audit_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
