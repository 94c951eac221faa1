"""Answering the browser's requests through the crawler, so that one set of rules holds for both."""

import asyncio
import contextlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playwright.async_api import Error, Route
from scrapy.http import Response

from linkaudit.core.flags import LinkKind, Markup, Need
from linkaudit.core.models import Link
from linkaudit.crawl.controller import Crawl

_CACHE_BYTES = 64 << 20
_MAX_REQUESTS = 500  # for one page
_NEEDED_TO_RUN = {
    "script": LinkKind.ASSET,
    "stylesheet": LinkKind.STYLESHEET,
    "xhr": LinkKind.RESOURCE,
    "fetch": LinkKind.RESOURCE,
}
_ONLY_CHECKED = {
    "image": LinkKind.ASSET,
    "media": LinkKind.RESOURCE,
    "texttrack": LinkKind.RESOURCE,
    "document": LinkKind.FRAME,
}
_OUR_HEADERS = ("host", "cookie", "referer", "user-agent", "accept-encoding", "connection", "range", "if-", "sec-")
_OF_THE_TRANSFER = "content-encoding content-length transfer-encoding set-cookie link refresh location".split()
_BLANK_IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


class _Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


@dataclass
class Visit:
    """One page in the browser."""

    url: str
    response: Response
    loads: dict[str, Link] = field(default_factory=dict)
    was_blocked: bool = False
    was_served: bool = False
    requests: int = 0
    waiting: int = 0
    _clock: asyncio.Timeout | None = None
    _left: float = 0.0

    def start_clock(self, clock: asyncio.Timeout, seconds: float) -> None:
        self._clock, self._left, self.was_served = clock, seconds, False
        clock.reschedule(asyncio.get_running_loop().time() + seconds)

    def note_waiting(self, change: int) -> None:
        """The page's time stands still while it waits for us: each request has a timeout, and a delay, of its own."""
        was_waiting, self.waiting = self.waiting, self.waiting + change
        now = asyncio.get_running_loop().time()
        with contextlib.suppress(RuntimeError):  # the visit is over
            if self._clock and not was_waiting:
                self._left = (self._clock.when() or now) - now
                self._clock.reschedule(None)
            elif self._clock and not self.waiting:
                self._clock.reschedule(now + self._left)

    def load(self, url: str, kind: int, element: str) -> None:
        self.loads.setdefault(url, Link(url, kind, element))


def _reply(response: Response) -> _Reply:
    fields = {name.lower(): b", ".join(values).decode("latin-1") for name, values in response.headers.items()}
    kept = {key: value for name, value in fields.items() if (key := name.decode("latin-1")) not in _OF_THE_TRANSFER}
    return _Reply(response.status, kept, response.body)


class BrowserRequests:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._replies: dict[str, asyncio.Task[_Reply | None]] = {}  # every page of an app loads the same scripts
        self._bytes = 0

    async def answer(self, route: Route, visit: Visit) -> None:
        with contextlib.suppress(Error):  # the page may have been closed meanwhile
            await self._answer(route, visit)

    async def _answer(self, route: Route, visit: Visit) -> None:
        request = route.request
        url, kind = request.url, request.resource_type
        if kind == "document" and not visit.was_served:
            visit.was_served = True
            status, headers, body = _reply(visit.response)
            await route.fulfill(status=status, headers=headers, body=body)
            return
        visit.requests += 1
        if request.method != "GET" or visit.requests > _MAX_REQUESTS:  # an audit changes nothing
            visit.was_blocked |= kind in _NEEDED_TO_RUN
            await route.abort()
        elif kind in _NEEDED_TO_RUN:
            await self._load(route, visit)
        elif kind in _ONLY_CHECKED:
            if url != visit.url and not (kind == "image" and url.endswith("/favicon.ico")):
                visit.load(url, _ONLY_CHECKED[kind], kind)
            # 204 leaves the page where it is, and a blank image keeps a script from swapping in its fallback.
            blank: dict[str, Any] = {"content_type": "image/svg+xml", "body": _BLANK_IMAGE}
            await route.fulfill(**blank if kind == "image" else {"status": 204})
        else:
            await route.abort()

    async def _load(self, route: Route, visit: Visit) -> None:
        url, kind = route.request.url, route.request.resource_type
        headers = {name: value for name, value in route.request.headers.items() if not name.startswith(_OUR_HEADERS)}
        key = f"{url} {sorted(headers.items())}"
        if key not in self._replies:
            if self._bytes > _CACHE_BYTES:
                self._replies, self._bytes = {}, 0
            self._replies[key] = asyncio.create_task(self._fetch(url, headers))
        visit.note_waiting(1)
        try:
            reply = await asyncio.shield(self._replies[key])
        finally:
            visit.note_waiting(-1)
        is_page = reply is not None and "html" in reply.headers.get("content-type", "")
        if reply is None or reply.status >= 400 or (is_page and _NEEDED_TO_RUN[kind] & Markup.EMBED):
            visit.load(url, _NEEDED_TO_RUN[kind], kind)  # the crawl requests it again, with retries
        if reply is None:
            visit.was_blocked = True
            await route.abort()
        else:
            await route.fulfill(status=reply.status, headers=reply.headers, body=reply.body)

    async def _fetch(self, url: str, headers: dict[str, str]) -> _Reply | None:
        """Redirects are followed here, as the browser would follow them past its route."""
        url = self._crawl.context.site.local(url)
        if not self._crawl.filter.allows(url):
            return None
        _, result, response, _ = await self._crawl.internal.follow(url, Need.BODY, 2, headers)
        if result.failure or result.location:
            return None
        self._bytes += len(response.body) + 1000
        return _reply(response if result.has_body else response.replace(body=b""))
