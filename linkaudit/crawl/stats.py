"""The stats collector of an audit."""

from scrapy.statscollectors import MemoryStatsCollector


class StatsCollector(MemoryStatsCollector):
    """Scrapy's wraps each call to warn of a deprecated argument, which takes 3% of a crawl."""

    __getattribute__ = object.__getattribute__
