"""The item exporters that FEED_EXPORTERS names."""

from linkaudit.reports.csv import CsvExporter
from linkaudit.reports.html import HtmlExporter
from linkaudit.reports.junit import JunitExporter
from linkaudit.reports.markdown import MarkdownExporter

__all__ = ["CsvExporter", "HtmlExporter", "JunitExporter", "MarkdownExporter"]
