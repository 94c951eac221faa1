"""Feed formats, in addition to Scrapy's and in place of its CSV."""

from collections.abc import Iterable
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from linkaudit.core.models import ROW_FIELDS
from linkaudit.crawl.components import crawl_of
from linkaudit.reports.csv import CsvWriter
from linkaudit.reports.html import HtmlWriter
from linkaudit.reports.junit import JunitWriter
from linkaudit.reports.markdown import MarkdownWriter
from linkaudit.reports.writer import Writer


class CsvExporter(BaseItemExporter):
    """Has its header even with no rows, and never writes a formula."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._fields: list[str] = []
        # A report that is being appended to has its header already.
        self._has_header = self._kwargs.pop("include_headers_line", not (file.seekable() and file.tell()))
        self._writer = CsvWriter(file, self.encoding or "utf-8", **self._kwargs)

    def _start(self, default_fields: Iterable[str]) -> None:
        """Unless the feed names its fields, they are those of the first item."""
        fields = self.fields_to_export or default_fields
        self._fields = list(fields)
        if self._has_header:
            self._writer.write(fields.values() if isinstance(fields, dict) else self._fields)

    def export_item(self, item: Any) -> None:
        row = ItemAdapter(item)
        if not self._fields:
            self._start(row.field_names())
        if any(field in row for field in self._fields):
            self._writer.write([row.get(field) for field in self._fields])

    def finish_exporting(self) -> None:
        if not self._fields:
            self._start(ROW_FIELDS)


class ReportExporter(BaseItemExporter):
    """Hands the rows to one of the writers in `reports`."""

    writer_class: type[Writer]

    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self._writer = writer

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **_: Any) -> Self:
        crawl = crawl_of(crawler)
        assert crawl is not None and crawl.result is not None
        return cls(cls.writer_class(file, crawl.result))

    def export_item(self, item: Any) -> None:
        self._writer.row(item)

    def finish_exporting(self) -> None:
        self._writer.finish()


class HtmlExporter(ReportExporter):
    writer_class = HtmlWriter


class JunitExporter(ReportExporter):
    writer_class = JunitWriter


class MarkdownExporter(ReportExporter):
    writer_class = MarkdownWriter
