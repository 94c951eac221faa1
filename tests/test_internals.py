"""The private names that linkaudit/internals.py and linkaudit/feeds.py lean on."""

import inspect

import pytest
from scrapy.core import downloader, engine, scraper
from scrapy.core.downloader.handlers import http11
from scrapy.extensions.feedexport import FeedExporter
from scrapy.spiders import CrawlSpider, SitemapSpider
from scrapy.utils import deprecate
from twisted.web import client


@pytest.mark.parametrize(
    ("owner", "uses"),
    [
        (
            engine.ExecutionEngine,
            ["self._slot.nextcall.schedule()", "self._slot.closing", "self.scraper.enqueue_scrape("],
        ),
        (scraper.Scraper, ["def enqueue_scrape(", "await self.itemproc.close_spider_async()"]),
        (
            downloader.Downloader,
            ["async def _enqueue_request(self, request", "self._delay", "self.active.add(request)"],
        ),
        (http11._ScrapyAgent, ["def _get_agent(", "def _cb_bodyready(", "def _headers_from_twisted_response("]),
        (http11._ScrapyAgent, ["txresponse._transport.stopProducing()", 'result["txresponse"]']),
        (http11.HTTP11DownloadHandler, ["self._pool", "self._contextFactory", "self._bind_address", "self._crawler"]),
        (http11._LenientHTTP11ClientProtocol, ["_LenientHTTPClientParser"]),
        (client.Agent, ["self._getEndpoint(parsedURI)"]),
        (CrawlSpider, ["self._rules"]),
        (SitemapSpider, ["self._cbs", "self._follow"]),
        (FeedExporter, ["def _get_file(", "def _get_uri_params("]),
        (deprecate.create_deprecated_class, ["inspect.stack()[1]", "inspect.getmodule(frm[0])"]),
    ],
)
def test_private_names_are_as_we_expect(owner, uses):
    source = inspect.getsource(owner)
    assert [use for use in uses if use not in source] == []
