"""The base class of the HTML, JUnit and Markdown exporters, which need the audit's result as well as its rows."""

from collections.abc import Callable
from typing import IO, Any, Self

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from linkaudit.core.models import Row
from linkaudit.crawl.components import crawl_of
from linkaudit.results.evaluate import AuditResult


def location_of(row: Row, quote: Callable[[str], str] = str) -> str:
    """The file to edit, or else the page."""
    if row.source_file:
        return quote(f"{row.source_file}:{row.source_line}" if row.source_line else row.source_file)
    line = f", {'page' if row.element == 'pdf' else 'line'} {row.line}" if row.line else ""
    return quote(row.source_url or "the command line") + line


class ReportExporter(BaseItemExporter):
    def __init__(self, file: IO[bytes], result: AuditResult) -> None:
        super().__init__()
        self.file = file
        self.result = result
        self.summary = result.summary

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **_: Any) -> Self:
        crawl = crawl_of(crawler)
        assert crawl is not None and crawl.result is not None
        return cls(file, crawl.result)

    def write(self, text: str) -> None:
        self.file.write(text.encode(errors="replace"))
