"""HEAD for what need not be read, and GET if the HEAD fails or the page may only forward its visitors."""

from scrapy import Request

from linkaudit.core.flags import Need
from linkaudit.core.models import FetchResult
from linkaudit.crawl import bodies
from linkaudit.crawl.components import ResultMiddleware
from linkaudit.crawl.hosts.retries import needs_get
from linkaudit.crawl.job import JOB_KEY, Job

_METHOD_CHOSEN_KEY = "linkaudit_method_chosen"


class HeadFirstMiddleware(ResultMiddleware):
    def process_request(self, request: Request) -> None:
        job: Job | None = request.meta.get(JOB_KEY)
        if job and _METHOD_CHOSEN_KEY not in request.meta:
            request.meta[_METHOD_CHOSEN_KEY] = True
            if not job.get_only and not bodies.expects_body(job):
                request.method = "HEAD"
                if not job.on_site and job.need & Need.CHECK_SOFT_404:
                    request.headers["Accept-Encoding"] = "identity"  # a server that compresses gives no length

    def process_result(self, request: Request, job: Job, result: FetchResult) -> Request | None:
        if request.method != "HEAD" or not needs_get(job, result):
            return None
        get = request.replace(method="GET")
        if get.headers.get("Accept-Encoding") == b"identity":
            del get.headers["Accept-Encoding"]
        return get
