"""The base class of the HTML, JUnit and Markdown exporters, which need the audit's result as well as its rows."""

from collections.abc import Callable
from typing import IO, Any, Self

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from linkaudit.core.rows import Row
from linkaudit.core.text import advice, listed, shortened
from linkaudit.core.urls.readable import readable
from linkaudit.crawl.components import crawl_of
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.summary.model import Problem
from linkaudit.store.results import Results

_LINES_NAMED = 10
LONGEST_URL = 300


def shown_url(url: str) -> str:
    return shortened(readable(url), LONGEST_URL)


def advice_for(problem: Problem) -> str:
    """The words before its suggestion."""
    return "they seem to be under" if problem.is_folder else advice(problem.is_guess)


def location_of(row: Row, quote: Callable[[str], str] = str) -> str:
    """The file to edit, or else the page."""
    if row.source_file:
        return quote(f"{row.source_file}:{row.source_line or 1}")
    source = shown_url(row.source_url) or "the command line"
    if row.line and row.element == "list":
        return quote(f"{source}:{row.line}")
    return quote(source) + (f" {'page' if row.element == 'pdf' else 'line'} {row.line}" if row.line else "")


def other_lines(row: Row, results: Results) -> str:
    """What follows a row's location if the same file or page has the link on more lines."""
    repeats = (one for one in results.repeats_of(row) if one.source_file == row.source_file)
    lines = sorted({one.source_line or one.line or 0 for one in repeats} - {0, row.source_line or row.line})
    return f" (also on line{'s' * (len(lines) > 1)} {listed(list(map(str, lines)), _LINES_NAMED)})" if lines else ""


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
