"""`pdf`: reading the site's PDFs."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkaudit.core.models import Failure, FailureCode, FetchResult
from linkaudit.crawl import bodies
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY
from linkaudit.crawl.tasks import ProcessingLimit
from linkaudit.parsers.pdf_process import PdfProcessPool

_AT_ONCE = 2


class PdfMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.context.options.pdf:
            raise NotConfigured
        self._limit = ProcessingLimit(self.crawl.hosts, _AT_ONCE)
        self._pool = PdfProcessPool()
        crawler.signals.connect(self._pool.close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        result: FetchResult | None = request.meta.get(RESULT_KEY)
        if result and result.succeeded and bodies.is_pdf_to_read(request.meta[JOB_KEY], result):
            request.meta[RESULT_KEY] = await self.crawl.tasks.run(self._read(result, response.body))
        return response

    async def _read(self, result: FetchResult, body: bytes) -> FetchResult:
        if result.failure:
            is_wall = result.failed_with(FailureCode.BOT_WALL)
            return (
                result if is_wall else result._replace(failure=result.failure._replace(code=FailureCode.UNREADABLE_PDF))
            )
        async with self._limit.acquire():
            document = await self._pool.read(body)
        if isinstance(document, str):
            return result._replace(
                failure=Failure(FailureCode.UNREADABLE_PDF, f"the PDF {document}, so it was not read")
            )
        return result._replace(document=document)
