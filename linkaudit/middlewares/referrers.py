"""Sending the Referer header, and recording each page's links, so that every referrer of a URL is known."""

from scrapy import Request
from scrapy.http import Response

from linkaudit.core import urls
from linkaudit.core.site import FOLDER_ORIGIN
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, READ_PAGE_KEY, RESULT_KEY


class ReferrerMiddleware(AuditComponent):
    def process_request(self, request: Request) -> None:
        # As browsers do across sites: the origin alone, and never from https to http.
        home = self.context.site.home
        if (
            JOB_KEY in request.meta
            and request.meta[JOB_KEY].body is None  # the login form names its own page
            and not home.startswith(FOLDER_ORIGIN)
            and (request.url.startswith("https:") or home.startswith("http:"))
        ):
            request.headers[b"Referer"] = f"{urls.origin_of(home)}/"

    def process_response(self, request: Request, response: Response) -> Response:
        meta = request.meta
        if result := meta.pop(RESULT_KEY, None):
            job = meta[JOB_KEY]
            response.request = request  # for the spider's rules
            meta[READ_PAGE_KEY] = self.crawl.record(job, result, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if result := request.meta.pop(RESULT_KEY, None):
            request.meta[READ_PAGE_KEY] = self.crawl.record(request.meta[JOB_KEY], result)
