"""Recording each response's links, so that every referrer of a URL is known from its one request."""

from __future__ import annotations

import asyncio

from scrapy import Request
from scrapy.http import Response

from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY

_SLOW_ANSWER = 0.025


class ReferrerMiddleware(Component):
    async def process_response(self, request: Request, response: Response) -> Response:
        if fetch := request.meta.get(META_KEY):
            if fetch.wants_body and fetch.lane.fetches and (fetch.result.seconds or 0) > _SLOW_ANSWER:
                await asyncio.sleep(0.001)  # the next request goes out first, and the server works while we parse
            response.request = request  # for the spider's rules
            self.audit.answered(fetch, response)
        return response
