"""A broken-link checker built on Scrapy."""

__version__ = "1.0.0"
