"""Scrapy settings.

The components stand in the `_BASE` settings, in place of Scrapy's own. Several of those lose links without a word
(offsite, redirect, URL length, duplicates) or send secrets to every host. It also leaves DOWNLOADER_MIDDLEWARES,
EXTENSIONS and ITEM_PIPELINES free for a user's additions.
"""

import os
import sys

BOT_NAME = "linkaudit"
SPIDER_MODULES = ["linkaudit.spiders"]
COMMANDS_MODULE = "linkaudit.cli.commands"
ASYNCIO_EVENT_LOOP = None if sys.platform == "win32" else "uvloop.Loop"
LOG_LEVEL = "ERROR"
LOG_VERSIONS: list[str] = []

# A spider that runs from another project leaves these to that project.
process_settings = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "ASYNCIO_EVENT_LOOP", "LOG_LEVEL", "LOG_VERSIONS")

LINKAUDIT_BACKOFF = 1.0  # seconds before the first retry; every other wait after a failure is a multiple
LINKAUDIT_SHOULD_CRAWL = None  # a function from a URL to whether that page is read, or its import path
LINKAUDIT_CHROMIUM = os.environ.get("LINKAUDIT_CHROMIUM")  # the browser to render with, if none is on PATH

LOG_FORMATTER = "linkaudit.reports.logs.QuietLogFormatter"
SCHEDULER = "linkaudit.scheduler.HostScheduler"
DOWNLOADER = "linkaudit.download.internals.DirectDownloader"
CONCURRENT_REQUESTS = 512  # the scheduler keeps the real limits
CONCURRENT_ITEMS = 1
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 32_000_000
WARN_ON_GENERATOR_RETURN_VALUE = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en,*;q=0.5",
}

# No file:, data:, ftp: or s3:, so no link can make us read from the disk or a bucket.
DOWNLOAD_HANDLERS_BASE = {
    "http": "linkaudit.download.internals.HttpHandler",
    "https": "linkaudit.download.internals.HttpHandler",
}

DOWNLOADER_MIDDLEWARES_BASE = {
    "linkaudit.middlewares.referrers.ReferrerMiddleware": 100,
    "linkaudit.middlewares.render.RenderMiddleware": 140,
    "linkaudit.middlewares.pdf.PdfMiddleware": 160,
    "linkaudit.middlewares.head.HeadFirstMiddleware": 200,
    "linkaudit.middlewares.retry.RetryMiddleware": 300,
    "linkaudit.middlewares.auth.IdentityMiddleware": 400,
    "linkaudit.middlewares.conditional.RevalidationMiddleware": 420,
    "linkaudit.middlewares.results.AnswerMiddleware": 450,
    "linkaudit.middlewares.local_files.FolderMiddleware": 700,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
    "linkaudit.middlewares.addresses.AddressMiddleware": 800,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

ITEM_PROCESSOR = "linkaudit.pipelines.FindingsProcessor"
ITEM_PIPELINES_BASE = {"linkaudit.pipelines.ShowPipeline": 100, "linkaudit.pipelines.DedupePipeline": 200}
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"

EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "linkaudit.reports.feeds.Feeds": 0,
    "linkaudit.extensions.heartbeat.Heartbeat": 0,
    "linkaudit.extensions.progress.Progress": 0,
    "linkaudit.extensions.outcome.Outcome": 0,
}

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    "csv": "linkaudit.reports.exporters.CsvExporter",
    "html": "linkaudit.reports.exporters.HtmlExporter",
    "junit": "linkaudit.reports.exporters.JunitExporter",
    "markdown": "linkaudit.reports.exporters.MarkdownExporter",
    "md": "linkaudit.reports.exporters.MarkdownExporter",
}
FEED_STORAGES = {
    "": "linkaudit.reports.storages.FileStorage",
    "file": "linkaudit.reports.storages.FileStorage",
    "s3": "linkaudit.reports.storages.S3Storage",
    "stdout": "linkaudit.reports.storages.StdoutStorage",
}
