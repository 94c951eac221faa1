"""Scrapy extensions: the clock, the live display, and the end of an audit."""
