"""The item exporters that FEED_EXPORTERS names."""

from linkaudit.reports.formats.csv import CsvExporter
from linkaudit.reports.formats.html import HtmlExporter
from linkaudit.reports.formats.junit import JunitExporter
from linkaudit.reports.formats.markdown import MarkdownExporter

__all__ = ["CsvExporter", "HtmlExporter", "JunitExporter", "MarkdownExporter"]
