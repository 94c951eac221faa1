"""Sending the Referer header, and recording each page's links, so that every referrer of a URL is known."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkaudit.core import urls
from linkaudit.core.site import FOLDER_ORIGIN
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, NO_REQUEST, READ_PAGE_KEY, RESULT_KEY


class ReferrerMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Unless a user's code is there to see it, a response would pass through the scraper for nothing.
        self._skips_scraper = not (self.crawl.rules.is_subclassed() or crawler.settings["SPIDER_MIDDLEWARES"])

    def process_request(self, request: Request) -> None:
        # As browsers do across sites: the origin alone, and never from https to http.
        home = self.context.site.home
        if (
            JOB_KEY in request.meta
            and not home.startswith(FOLDER_ORIGIN)
            and (request.url.startswith("https:") or home.startswith("http:"))
        ):
            request.headers[b"Referer"] = f"{urls.origin_of(home)}/"

    def process_response(self, request: Request, response: Response) -> Request | Response:
        meta = request.meta
        if result := meta.pop(RESULT_KEY, None):
            job = meta[JOB_KEY]
            response.request = request  # for the spider's rules
            meta[READ_PAGE_KEY] = self.crawl.record(job, result, response)
            if self._skips_scraper:
                arguments = {"response": response, "request": request, "spider": self.crawler.spider}
                self.crawler.signals.send_catch_log(signals.response_received, **arguments)
                return NO_REQUEST
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if result := request.meta.pop(RESULT_KEY, None):
            request.meta[READ_PAGE_KEY] = self.crawl.record(request.meta[JOB_KEY], result)
