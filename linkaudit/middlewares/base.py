"""The base of the middlewares that act on a job's `FetchResult`."""

from typing import Any

from scrapy import Request
from scrapy.http import Response

from linkaudit.core.models import FetchResult
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job


class ResultMiddleware(AuditComponent):
    """A response and a failed download are both results."""

    def process_result(self, request: Request, job: Job, result: FetchResult) -> Request | None:
        """Return a request to send in this one's place."""
        raise NotImplementedError

    def process_response(self, request: Request, response: Response) -> Request | Response:
        return self.process_exception(request, None) or response

    def process_exception(self, request: Request, exception: Any) -> Request | None:
        meta = request.meta
        return self.process_result(request, meta[JOB_KEY], meta[RESULT_KEY]) if RESULT_KEY in meta else None
