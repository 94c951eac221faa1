"""Every use of a private name of Scrapy or Twisted. tests/test_internals.py fails if one of them changes."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers import http11
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter
from scrapy.http import Headers, Response
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider
from scrapy.utils._download_handlers import wrap_twisted_exceptions
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorPluggableNameResolver
from twisted.web.client import Agent
from zope.interface import implementer

from linkaudit.crawl.components import audit_of
from linkaudit.download.resolver import Resolver

# In a request's meta: a function of the status, the headers and the body's length, which says whether to go on.
ON_HEADERS_KEY = "linkaudit_on_headers"

_ENDPOINTS_KEPT = 1000
_LONGEST_HEADER_LINE = 256 * 1024  # as in Chromium
_IDLE_CONNECTION_SECONDS = 5  # Twisted's four minutes would use up the file descriptors on a site that links widely


def waker(engine: ExecutionEngine) -> Callable[[], None]:
    """A scheduler that holds requests back is otherwise asked again only every five seconds."""
    slot = engine._slot
    assert slot is not None
    return lambda: None if slot.closing else slot.nextcall.schedule()


def is_closing(engine: ExecutionEngine) -> bool:
    """No signal is sent until the last download has ended."""
    return engine._slot is None or engine._slot.closing is not None


def pass_over_scraper(engine: ExecutionEngine, needs_spider: Callable[[Response], bool]) -> None:
    """Taking a response to a callback that has nothing to do costs a tenth of a quick crawl."""
    enqueue = engine.scraper.enqueue_scrape

    def enqueue_if_needed(result: Any, request: Request) -> Any:
        return enqueue(result, request) if not isinstance(result, Response) or needs_spider(result) else None

    engine.scraper.enqueue_scrape = enqueue_if_needed  # type: ignore[method-assign]


def compiled_rules(spider: CrawlSpider) -> list[Rule]:
    return spider._rules


def sitemap_callback(spider: SitemapSpider, url: str) -> Callable[..., Any] | None:
    return next((callback for pattern, callback in spider._cbs if pattern.search(url)), None)


def follows_sitemap(spider: SitemapSpider, url: str) -> bool:
    return any(pattern.search(url) for pattern in spider._follow)


def feed_uri_params(spider: Spider) -> dict[str, Any]:
    return FeedExporter._get_uri_params(None, spider, None)  # type: ignore[arg-type]  # it makes no use of `self`


class DirectDownloader(Downloader):
    """Our scheduler has applied the limits, so Scrapy's slots are passed over unless they have a delay to keep."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._uses_slots = bool(self._delay or self.per_slot_settings or settings.getbool("AUTOTHROTTLE_ENABLED"))
        self._downloads: set[asyncio.Task[Any]] = set()

    def fetch(self, request: Request, spider: Spider | None = None) -> Any:
        self.active.add(request)
        task = asyncio.ensure_future(self.middleware.download_async(self._transfer, request))
        self._downloads.add(task)

        def done(_: object) -> None:
            self.active.remove(request)
            self._downloads.remove(task)

        task.add_done_callback(done)
        return Deferred.fromFuture(task)

    async def _transfer(self, request: Request) -> Response:
        if self._uses_slots:
            return await self._enqueue_request(request)
        return await self.handlers.download_request_async(request)

    def abort(self) -> None:
        """Scrapy waits for every download before it closes, which could be a whole timeout."""
        for task in self._downloads:
            task.cancel()


@implementer(IReactorPluggableNameResolver)
class _ReactorWithResolver:
    """The reactor as one audit's connections see it. Other crawlers in the process keep their own resolver."""

    def __init__(self, reactor: Any, resolver: Resolver) -> None:
        self._reactor = reactor
        self.nameResolver = resolver

    def installNameResolver(self, resolver: Any) -> Any:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reactor, name)


class _PooledAgent(Agent):
    """Twisted makes an endpoint, with two IDNA conversions, even for a request that reuses a connection."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        Agent.__init__(self, *args, **kwargs)
        self._endpoints: dict[tuple[bytes, bytes], Any] = {}

    def _getEndpoint(self, uri: Any) -> Any:
        key = (uri.scheme, uri.netloc)
        if key not in self._endpoints:
            if len(self._endpoints) > _ENDPOINTS_KEPT:
                self._endpoints.clear()
            self._endpoints[key] = Agent._getEndpoint(self, uri)
        return self._endpoints[key]


class _Download(http11._ScrapyAgent):
    direct_agent: Agent
    _headers: Headers | None = None

    def _get_agent(self, request: Request, timeout: float) -> Agent:
        return super()._get_agent(request, timeout) if request.meta.get("proxy") else self.direct_agent

    def _cb_bodyready(self, txresponse: Any, request: Request) -> Any:
        """The headers_received signal leaves out the status, which decides whether the body is wanted."""
        on_headers = request.meta.get(ON_HEADERS_KEY)
        length = txresponse.length if isinstance(txresponse.length, int) else None
        if on_headers and not on_headers(int(txresponse.code), self._headers_from_twisted_response(txresponse), length):
            txresponse._transport.stopProducing()
            return {"txresponse": txresponse}
        return super()._cb_bodyready(txresponse, request)

    def _headers_from_twisted_response(self, response: Any) -> Headers:  # type: ignore[override]
        if self._headers is None:
            self._headers = super()._headers_from_twisted_response(response)
        return self._headers


class HttpHandler(http11.HTTP11DownloadHandler):
    """Scrapy's Twisted handler, with the audit's resolver and certificate checks."""

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        audit = audit_of(crawler)
        options = audit.options
        http11._LenientHTTPClientParser.MAX_LENGTH = _LONGEST_HEADER_LINE
        self._pool.maxPersistentPerHost = max(options.concurrency, *(rule.concurrency or 0 for rule in options.rule), 4)
        self._pool.cachedConnectionTimeout = _IDLE_CONNECTION_SECONDS
        self._contextFactory = audit.session.trust  # type: ignore[assignment]
        self._direct_agent = _PooledAgent(
            _ReactorWithResolver(reactor, audit.resolver),
            audit.session.trust,
            connectTimeout=options.timeout,
            bindAddress=self._bind_address,
            pool=self._pool,
        )

    async def download_request(self, request: Request) -> Response:
        download = _Download(
            contextFactory=self._contextFactory, pool=self._pool, fail_on_dataloss=False, crawler=self._crawler
        )
        download.direct_agent = self._direct_agent
        with wrap_twisted_exceptions():
            return await download.download_request(request).asFuture(asyncio.get_running_loop())
