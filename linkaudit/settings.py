"""Scrapy settings.

An audit's spider adds the components below to any that a user's settings name, so it also runs from another project.
Other spiders in this project get the download handler and the cookies middleware, and the rest turn themselves off.
"""

import os

BOT_NAME = "linkaudit"
SPIDER_MODULES = ["linkaudit.spiders"]
COMMANDS_MODULE = "linkaudit.cli.commands"
ASYNCIO_EVENT_LOOP = "asyncio.SelectorEventLoop"  # libcurl can't use the default one of Windows
LOG_LEVEL = "ERROR"
LOG_VERSIONS: list[str] = []

LINKAUDIT_BACKOFF = 1.0  # seconds before the first retry; every other wait after a failure is a multiple
LINKAUDIT_SHOULD_CRAWL = None  # a function from a URL to whether that page is read, or its import path
LINKAUDIT_CHROMIUM = os.environ.get("LINKAUDIT_CHROMIUM")  # the browser to render with, if none is on PATH

DOWNLOAD_VERIFY_CERTIFICATES = True
RETRY_EXCEPTIONS = ["scrapy.exceptions.DownloadFailedError"]  # the default names those of Twisted's client
DOWNLOAD_HANDLERS = {
    "http": "linkaudit.download.handler.CurlDownloadHandler",
    "https": "linkaudit.download.handler.CurlDownloadHandler",
}

# Those below 50 act on a response after Scrapy's and a user's middlewares have.
DOWNLOADER_MIDDLEWARES = {
    "linkaudit.middlewares.recorder.RecorderMiddleware": 5,
    "linkaudit.middlewares.referrers.ReferrerMiddleware": 10,
    "linkaudit.middlewares.head.HeadFirstMiddleware": 20,
    "linkaudit.middlewares.retry.RetryMiddleware": 30,
    "linkaudit.middlewares.parse.middleware.ParseMiddleware": 45,
    "linkaudit.middlewares.compression.CompressionMiddleware": 590,
    "linkaudit.middlewares.local_files.LocalFilesMiddleware": 680,
    "linkaudit.middlewares.auth.CredentialsMiddleware": 690,
    "linkaudit.middlewares.auth.CookiesMiddleware": 700,
    "linkaudit.middlewares.issuers.IssuerMiddleware": 790,
    "linkaudit.middlewares.addresses.AddressMiddleware": 800,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    # It ignores address ranges in NO_PROXY, and misreads a proxy with no scheme. The handler chooses the proxy.
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
}

ITEM_PIPELINES = {"linkaudit.pipelines.ShowPipeline": 100, "linkaudit.pipelines.DedupePipeline": 200}

FEED_EXPORTERS = {
    "html": "linkaudit.reports.formats.html.HtmlExporter",
    "junit": "linkaudit.reports.formats.junit.JunitExporter",
    "markdown": "linkaudit.reports.formats.markdown.MarkdownExporter",
    "md": "linkaudit.reports.formats.markdown.MarkdownExporter",
}

EXTENSIONS = {
    "linkaudit.extensions.Heartbeat": 0,
    "linkaudit.extensions.Progress": 0,
    "linkaudit.extensions.SummaryWriter": 0,
    # These open ports through which the process, and the secrets that it holds, can be reached.
    "scrapy.extensions.telnet.TelnetConsole": None,
    "scrapy.extensions.remote_control.RemoteControl": None,
}

# What only an audit's spider adds. A user's own value wins, and tables are merged.
audit_settings = {
    "SCHEDULER": "linkaudit.scheduler.AuditScheduler",
    "ITEM_PROCESSOR": "linkaudit.pipelines.RowProcessor",
    "CONCURRENT_REQUESTS": 512,  # the scheduler keeps the real limits
    "CONCURRENT_ITEMS": 1,
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 32_000_000,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "DEFAULT_DROPITEM_LOG_LEVEL": "DEBUG",
    "DEFAULT_REQUEST_HEADERS": {"Accept-Language": "en,*;q=0.5"},
    "DOWNLOAD_HANDLERS": dict.fromkeys(["data", "file", "ftp", "s3"]),  # no link may read from these
    "DOWNLOAD_SLOTS": {"linkaudit": {"concurrency": 512, "delay": 0}},
    "EXTENSIONS": {"scrapy.extensions.feedexport.FeedExporter": None, "linkaudit.reports.feeds.extension.Feeds": 0},
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_EXPORTERS": {
        "csv": "linkaudit.reports.formats.csv.CsvExporter",
        "json": "linkaudit.reports.formats.json.JsonExporter",
        **dict.fromkeys(["jsonlines", "jsonl", "jl"], "linkaudit.reports.formats.json.JsonLinesExporter"),
    },
    "FEED_STORAGES": {
        "": "linkaudit.reports.feeds.storages.FileStorage",
        "file": "linkaudit.reports.feeds.storages.FileStorage",
        "s3": "linkaudit.reports.feeds.storages.S3Storage",
        "stdout": "linkaudit.reports.feeds.storages.StdoutStorage",
    },
}
