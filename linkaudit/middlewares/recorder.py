"""Passing each job's final result to the crawl, which stores it and queues its links. The crawl advances from here."""

from scrapy import Request
from scrapy.http import Response

from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, READ_PAGE_KEY, RESULT_KEY


class RecorderMiddleware(AuditComponent):
    async def process_response(self, request: Request, response: Response) -> Response:
        document = request.meta[RESULT_KEY].document if RESULT_KEY in request.meta else None
        if document and document.kind == "sitemap" and request.meta[JOB_KEY].target_id:
            await self.crawl.add_sitemap(request.meta[JOB_KEY], document)
        response.request = request  # for the spider's rules
        self._record(request, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._record(request, None)

    def _record(self, request: Request, response: Response | None) -> None:
        if result := request.meta.pop(RESULT_KEY, None):
            request.meta[READ_PAGE_KEY] = self.crawl.record(request.meta[JOB_KEY], result, response)
