"""Sending the Referer header. The pages that refer to a URL are kept in the store, with each page's links."""

from scrapy import Request

from linkaudit.core import urls
from linkaudit.core.urls.site import FOLDER_ORIGIN
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY


class ReferrerMiddleware(AuditComponent):
    def process_request(self, request: Request) -> None:
        job, home = request.meta.get(JOB_KEY), self.context.site.home
        if job is None or job.body is not None:  # the login form names its own page
            return
        # As browsers do across sites: the origin alone, and never from https to http.
        if not home.startswith(FOLDER_ORIGIN) and (request.url.startswith("https:") or home.startswith("http:")):
            request.headers[b"Referer"] = f"{urls.origin_of(home)}/"
