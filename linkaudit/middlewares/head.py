"""HEAD for what need not be read, and GET whenever HEAD doesn't settle it."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from linkaudit.core.models import Need, Reason
from linkaudit.crawl import parsing
from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch

# These come before any request is sent, so the method makes no difference.
_SAME_FOR_GET = (Reason.DNS, Reason.TLS, Reason.LOCAL_ADDRESS)


class HeadFirstMiddleware(Component):
    def process_request(self, request: Request) -> None:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if (
            fetch is None
            or fetch.reply
            or fetch.result.method
            or fetch.target.rounds
            or fetch.target.need & Need.LAST_TRY
            or not fetch.lane.host.takes_head
        ):
            return
        if not parsing.expects_to_read(fetch):
            request.method = "HEAD"

    def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None or request.method != "HEAD":
            return response
        result = fetch.result
        if result.trouble:
            is_settled = result.trouble.reason in _SAME_FOR_GET
        else:
            is_settled = result.status is not None and result.status < 400 and not fetch.wants_body
        return response if is_settled or fetch.lane.host.given_up else request.replace(method="GET")
