"""Confirming that a page is unchanged since the last audit, in place of downloading and parsing it."""

from __future__ import annotations

from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch

_OLD_KEY = "linkaudit_last_time"


class RevalidationMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.audit.memory is None:
            raise NotConfigured
        self._memory = self.audit.memory

    def process_request(self, request: Request) -> None:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch and not fetch.reply and request.method == "GET" and (known := self._memory.unchanged_if(fetch)):
            request.meta[_OLD_KEY], conditions = known
            request.headers.update({name: value.encode("latin-1") for name, value in conditions.items()})

    def process_response(self, request: Request, response: Response) -> Response:
        old = request.meta.get(_OLD_KEY)
        if old and (fetch := request.meta[META_KEY]).result.status == 304:
            fetch.result = replace(old.result, seconds=fetch.result.seconds, answered=None, served=fetch.target.need)
            fetch.document = self._memory.document(old)
        return response
