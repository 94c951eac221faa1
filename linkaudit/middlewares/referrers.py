"""Recording each response's links, so that every referrer of a URL is known from its one request."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from linkaudit.crawl.access import Component
from linkaudit.crawl.fetch import META_KEY


class ReferrerMiddleware(Component):
    def process_response(self, request: Request, response: Response) -> Response:
        if fetch := request.meta.get(META_KEY):
            response.request = request  # for the spider's rules
            self.audit.answered(fetch, response)
        return response
