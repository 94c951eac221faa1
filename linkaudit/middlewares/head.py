"""HEAD for what need not be read, and GET if the HEAD fails."""

from scrapy import Request

from linkaudit.core.models import FetchResult
from linkaudit.crawl import parsing
from linkaudit.crawl.job import JOB_KEY, Job
from linkaudit.crawl.retries import needs_get
from linkaudit.middlewares.base import ResultMiddleware

_METHOD_CHOSEN_KEY = "linkaudit_method_chosen"


class HeadFirstMiddleware(ResultMiddleware):
    def process_request(self, request: Request) -> None:
        job: Job | None = request.meta.get(JOB_KEY)
        if job and _METHOD_CHOSEN_KEY not in request.meta:
            request.meta[_METHOD_CHOSEN_KEY] = True
            if not job.get_only and not parsing.expects_body(job):
                request.method = "HEAD"

    def process_result(self, request: Request, job: Job, result: FetchResult) -> Request | None:
        return request.replace(method="GET") if request.method == "HEAD" and needs_get(job, result) else None
