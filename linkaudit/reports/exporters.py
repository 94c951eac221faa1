"""Feed formats, where Scrapy's own won't do."""

from __future__ import annotations

from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from linkaudit.core.models import ROW_FIELDS
from linkaudit.crawl.components import audit_of
from linkaudit.reports.csv import CsvWriter
from linkaudit.reports.html import HtmlWriter
from linkaudit.reports.junit import JunitWriter
from linkaudit.reports.markdown import MarkdownWriter
from linkaudit.reports.writer import Writer


class CsvExporter(BaseItemExporter):
    """Has its header even with no rows, and never writes a formula."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        fields = self.fields_to_export or ROW_FIELDS
        self._fields = list(fields)
        self._header = list(fields.values()) if isinstance(fields, dict) else self._fields
        # A report that is being appended to has its header already.
        self._has_header = self._kwargs.pop("include_headers_line", not (file.seekable() and file.tell()))
        self._writer = CsvWriter(file, self.encoding or "utf-8", **self._kwargs)

    def start_exporting(self) -> None:
        if self._has_header:
            self._writer.write(self._header)

    def export_item(self, item: Any) -> None:
        row = ItemAdapter(item)
        self._writer.write([row.get(field) for field in self._fields])


class ReportExporter(BaseItemExporter):
    """Hands the rows to one of the writers in `reports`."""

    writer_class: type[Writer]

    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self._writer = writer

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **_: Any) -> Self:
        result = audit_of(crawler).result
        assert result is not None
        return cls(cls.writer_class(file, result))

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
