"""Taking a job's request through the downloader middlewares without Scrapy's engine.

The engine's deferreds, download slots and signals take a fifth of a fast crawl, and only a user's components need them.
"""

from collections.abc import Callable, Iterable
from types import CoroutineType
from typing import Any, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkaudit.core import limits
from linkaudit.crawl.components import has_users_components
from linkaudit.crawl.receivers import has_receivers

_SIGNALS_NOT_SENT = (signals.request_reached_downloader, signals.response_downloaded, signals.request_left_downloader)

Methods = Iterable[Callable[..., Any]]


def needs_engine(crawler: Crawler) -> bool:
    settings = crawler.settings
    return (
        has_users_components(crawler)
        or any(has_receivers(crawler.signals, signal) for signal in _SIGNALS_NOT_SENT)
        or settings.getint("CONCURRENT_REQUESTS") < limits.max_connections()
        or len(settings.getdict("DOWNLOAD_SLOTS")) > 1
        or settings["LOG_LEVEL"] in ("DEBUG", 10)  # the engine logs each response
    )


class DirectDownloader:
    def __init__(self, crawler: Crawler) -> None:
        downloader = crawler.engine.downloader
        self._crawler = crawler
        self._download = downloader.handlers.download_request_async
        self._methods = cast(dict[str, Methods], downloader.middleware.methods)

    async def fetch(self, request: Request) -> Request | Response:
        """Returns a request if a middleware wants that sent in this one's place."""
        try:
            result = await self._first_result("process_request", request) or await self._download(request)
        except Exception as error:
            if (handled := await self._first_result("process_exception", request, error)) is None:
                raise
            result = handled
        for method in self._methods["process_response"]:
            if isinstance(result, Request):
                break
            returned = method(request, result)
            result = await returned if type(returned) is CoroutineType else returned
        if isinstance(result, Response) and has_receivers(self._crawler.signals, signals.response_received):
            arguments = {"response": result, "request": request, "spider": self._crawler.spider}
            self._crawler.signals.send_catch_log(signals.response_received, **arguments)
        return result

    async def _first_result(self, name: str, *arguments: object) -> Request | Response | None:
        for method in self._methods[name]:
            result = method(*arguments)
            if result is not None and (result := await result if type(result) is CoroutineType else result) is not None:
                return cast(Request | Response, result)
        return None
