"""Requests that the audit makes for its own sake. They obey the limits of a host, and never become rows."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from scrapy import Request
from scrapy.http import Response

from linkaudit.core import limits, urls
from linkaudit.core.models import Target
from linkaudit.core.site import Site
from linkaudit.crawl.filters import UrlFilter
from linkaudit.crawl.hosts import Hosts
from linkaudit.crawl.job import Fetch


class InternalRequests:
    def __init__(
        self, site: Site, hosts: Hosts, url_filter: UrlFilter, request_for: Callable[[Fetch], Request]
    ) -> None:
        self._site = site
        self._hosts = hosts
        self._filter = url_filter
        self._request_for = request_for

    async def ask(
        self, url: str, need: int, retries: int = 0, headers: dict[str, str] | None = None
    ) -> tuple[Fetch, Response]:
        """One GET. `need` decides whether the body is read."""
        on_site = url in self._site
        reply: asyncio.Future[Response] = asyncio.get_running_loop().create_future()
        fetch = Fetch(Target(0, url, need), self._hosts.lane_for(url, on_site), on_site, reply, retries)
        fetch.anonymous = self._filter.is_anonymous(url, need)
        request = self._request_for(fetch)
        request.headers.update(headers or {})
        fetch.lane.internal.append(request)
        self._hosts.wake(fetch.lane)
        return fetch, await reply

    async def follow(
        self,
        url: str,
        need: int,
        may_request: Callable[[str], bool],
        retries: int = 0,
        headers: dict[str, str] | None = None,
    ) -> tuple[Fetch, Response]:
        """The last answer along the redirects, which is itself a redirect if the next may not be requested."""
        fetch, response = await self.ask(url, need, retries, headers)
        for _ in range(limits.REDIRECT_HOPS):
            location = fetch.result.location and self._site.local(urls.without_fragment(fetch.result.location))
            if not location or not may_request(location):
                break
            is_same_origin = urls.origin_of(location) == urls.origin_of(url)
            redirect = fetch.result
            fetch, response = await self.ask(location, need, retries, headers if is_same_origin else None)
            fetch.came_by = redirect
        return fetch, response
