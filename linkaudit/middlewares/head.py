"""HEAD for what need not be read, and GET if the HEAD fails or the page may only forward its visitors."""

from collections import Counter

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkaudit.core.models import FetchResult, Need
from linkaudit.crawl import parsing
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job
from linkaudit.crawl.retries import needs_get
from linkaudit.middlewares.base import ResultMiddleware

_METHOD_CHOSEN_KEY = "linkaudit_method_chosen"
_APPLICATION_KEY = "linkaudit_application"  # if HEAD gave no length: the host, and the names of the response's headers
_LONG_PAGES = 20  # after so many in a row, an application's other pages are taken to be long too


class HeadFirstMiddleware(ResultMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._long_pages = Counter[object]()

    def process_request(self, request: Request) -> None:
        job: Job | None = request.meta.get(JOB_KEY)
        if job and _METHOD_CHOSEN_KEY not in request.meta:
            request.meta[_METHOD_CHOSEN_KEY] = True
            if not job.get_only and not parsing.expects_body(job):
                request.method = "HEAD"
                if not job.on_site and job.need & Need.CHECK_SOFT_404:
                    request.headers["Accept-Encoding"] = "identity"  # a server that compresses gives no length

    def process_response(self, request: Request, response: Response) -> Request | Response:
        meta = request.meta
        result: FetchResult | None = meta.get(RESULT_KEY)
        if result and result.succeeded and result.is_html:
            if request.method == "HEAD" and not result.size:
                meta[_APPLICATION_KEY] = (meta[JOB_KEY].queue, frozenset(response.headers))
            elif application := meta.get(_APPLICATION_KEY):
                is_short = result.has_body and len(response.body) <= parsing.STUB_BYTES
                self._long_pages[application] = 0 if is_short else self._long_pages[application] + 1
        return super().process_response(request, response)

    def process_result(self, request: Request, job: Job, result: FetchResult) -> Request | None:
        if request.method != "HEAD":
            return None
        if self._long_pages[request.meta.get(_APPLICATION_KEY)] >= _LONG_PAGES:
            result = result._replace(size=parsing.STUB_BYTES + 1)
        if not needs_get(job, result):
            return None
        get = request.replace(method="GET")
        if get.headers.get("Accept-Encoding") == b"identity":
            del get.headers["Accept-Encoding"]
        return get
