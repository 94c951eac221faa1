"""Answering the browser's requests through the crawler, so that one set of rules holds for both."""

import asyncio
import contextlib
from dataclasses import dataclass, field

from playwright.async_api import Error, Request, Route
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
_BLANK_SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'
_BLANK_IMAGE = Response("about:blank", headers={"Content-Type": "image/svg+xml"}, body=_BLANK_SVG)


@dataclass
class Visit:
    """One page in the browser."""

    url: str
    response: Response
    clock: asyncio.Timeout
    loads: dict[str, Link] = field(default_factory=dict)
    was_blocked: bool = False
    was_served: bool = False
    requests: int = 0
    waiting: int = 0
    _left: float = 0.0

    def start_clock(self, seconds: float) -> None:
        self._left, self.was_served = seconds, False
        self.clock.reschedule(asyncio.get_running_loop().time() + seconds)

    def note_waiting(self, change: int) -> None:
        """The page's time stands still while it waits for us: each request has a timeout, and a delay, of its own."""
        was_waiting, self.waiting = self.waiting, self.waiting + change
        now = asyncio.get_running_loop().time()
        with contextlib.suppress(RuntimeError):  # the visit is over
            if not was_waiting:
                self._left = (self.clock.when() or now) - now
                self.clock.reschedule(None)
            elif not self.waiting:
                self.clock.reschedule(now + self._left)

    def load(self, url: str, kind: int, element: str) -> None:
        self.loads.setdefault(url, Link(url, kind, element))


class BrowserRequests:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._replies: dict[str, asyncio.Task[Response | None]] = {}  # every page of an app loads the same scripts
        self._bytes = 0

    async def answer(self, route: Route, visit: Visit) -> None:
        with contextlib.suppress(Error):  # the page may have been closed meanwhile
            response = await self._response_to(route.request, visit)
            if response is None:
                await route.abort()
                return
            fields = ((name.lower().decode("latin-1"), b", ".join(values)) for name, values in response.headers.items())
            headers = {name: value.decode("latin-1") for name, value in fields if name not in _OF_THE_TRANSFER}
            await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _response_to(self, request: Request, visit: Visit) -> Response | None:
        url, kind = request.url, request.resource_type
        if kind == "document" and not visit.was_served:
            visit.was_served = True
            return visit.response
        visit.requests += 1
        if request.method != "GET" or visit.requests > _MAX_REQUESTS:  # an audit changes nothing
            visit.was_blocked |= kind in _NEEDED_TO_RUN
            return None
        if kind not in _ONLY_CHECKED:
            return await self._load(request, visit) if kind in _NEEDED_TO_RUN else None
        if url != visit.url and not (kind == "image" and url.endswith("/favicon.ico")):
            visit.load(url, _ONLY_CHECKED[kind], kind)
        # 204 leaves the page where it is, and a blank image keeps a script from swapping in its fallback.
        return _BLANK_IMAGE if kind == "image" else Response(url, 204)

    async def _load(self, request: Request, visit: Visit) -> Response | None:
        url, kind = request.url, request.resource_type
        headers = {name: value for name, value in request.headers.items() if not name.startswith(_OUR_HEADERS)}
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
        is_page = reply is not None and any(b"html" in one for one in reply.headers.getlist("Content-Type"))
        if reply is None or reply.status >= 400 or (is_page and _NEEDED_TO_RUN[kind] & Markup.EMBED):
            visit.load(url, _NEEDED_TO_RUN[kind], kind)  # the crawl requests it again, with retries
        visit.was_blocked |= reply is None
        return reply

    async def _fetch(self, url: str, headers: dict[str, str]) -> Response | None:
        """Redirects are followed here, as the browser would follow them past its route."""
        url = self._crawl.context.site.local(url)
        if not self._crawl.filter.allows(url):
            return None
        _, result, response, _ = await self._crawl.internal.follow(url, Need.BODY, 2, headers)
        if result.failure or result.location:
            return None
        self._bytes += len(response.body) + 1000
        return Response(url, response.status, response.headers, response.body if result.has_body else b"")
