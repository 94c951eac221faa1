"""Building a job's `FetchResult` from its response or its exception, after users' middlewares have run."""

import asyncio
import time
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Response
from scrapy.signals import spider_closed

from linkaudit import signals
from linkaudit.checks.context import Mode
from linkaudit.core.flags import Markup, Need
from linkaudit.core.interrupts import in_daemon_thread
from linkaudit.core.models import FetchResult
from linkaudit.core.text import text_of
from linkaudit.crawl import bodies
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import IGNORED, JOB_KEY, RESULT_KEY, Job
from linkaudit.crawl.workers import PageParser
from linkaudit.download.errors import DownloadError
from linkaudit.download.handler import BODY_FAILURE_KEY
from linkaudit.download.transfer import BODY_LIMIT_KEY
from linkaudit.middlewares.local_files import FILE_KEY
from linkaudit.middlewares.parse import headers, local_pages
from linkaudit.middlewares.parse.render import Renderer
from linkaudit.parsers.ignore_marks import may_have_marks, with_marks

_PREVIOUS_KEY = "linkaudit_previous"  # the target of the last audit, for a conditional request
_SLOW_RESPONSE = 0.025


class ParseMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options, crawl = self.context.options, self.crawl
        self._pages = PageParser(lambda: crawl.frontier.pending)
        crawler.signals.connect(self._pages.close, spider_closed)
        is_crawl = self.context.mode != Mode.REPORT
        self._renderer = Renderer(crawler, crawl) if is_crawl and options.render != "off" else None
        if is_crawl and options.pdf:
            from linkaudit.middlewares.parse.pdf import PdfReader  # it needs an extra

            self._pdfs = PdfReader(crawl.hosts)
            crawler.signals.connect(self._pdfs.close, spider_closed)

    def process_request(self, request: Request) -> None:
        meta, previous = request.meta, self.crawl.previous
        if job := meta.get(JOB_KEY):
            meta.pop(RESULT_KEY, None)
            meta.pop(BODY_FAILURE_KEY, None)
            meta[headers.SENT_AT_KEY] = time.monotonic()
            meta[BODY_LIMIT_KEY] = partial(headers.body_limit, job, request.method, meta)
            if previous and job.target_id and request.method == "GET" and (known := previous.conditions_for(job)):
                meta[_PREVIOUS_KEY], conditions = known
                request.headers.update({name: value.encode("latin-1") for name, value in conditions.items()})
            self.crawl.send(signals.about_to_request, url=self.context.site.display(job.url), method=request.method)

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Any other exception is a bug. It gets no result, and stops the audit in the request's errback."""
        if (job := request.meta.get(JOB_KEY)) and isinstance(exception, DownloadError | IgnoreRequest | StopDownload):
            failure = exception.failure if isinstance(exception, DownloadError) else IGNORED
            sent_at = request.meta.get(headers.SENT_AT_KEY, 0.0)
            request.meta[RESULT_KEY] = FetchResult(
                request.method, anonymous=job.anonymous, failure=failure, sent_at=sent_at
            )

    async def process_response(self, request: Request, response: Response) -> Response:
        job: Job | None = request.meta.get(JOB_KEY)
        if job is None:
            return response
        result = headers.result_of(job, request, response)
        if result.status == 304 and self.crawl.previous and (old := request.meta.get(_PREVIOUS_KEY)):
            result = self.crawl.previous.unchanged(old, result)
        elif result.succeeded:
            self.crawl.hosts.release(job)  # the host needn't wait while its page is parsed or rendered
            with self.crawl.bodies.holding(len(response.body)):
                result = await self._parsed(job, result, request, response.body)
            if result.document and request.meta.get(FILE_KEY) and may_have_marks(response.body):
                result.document.links = with_marks(list(result.document.links), text_of(response.body))
            if self._renderer and self._renderer.is_due(job, result):
                result, response = await self.crawl.tasks.run(self._renderer.render(job, result, response))
        elif response.status >= 400 and result.is_html and response.body and not result.failure:
            result = bodies.with_error_page(job, result, response.body)
        if result.location and not job.need & Need.BODY:  # the login and the browser need it whole, and store none
            result = result._replace(location=self.crawl.redactor.url(result.location, job.need))
        request.meta[RESULT_KEY] = result
        return response

    async def _parsed(self, job: Job, result: FetchResult, request: Request, body: bytes) -> FetchResult:
        if bodies.is_pdf_to_read(job, result):
            return await self.crawl.tasks.run(self._pdfs.read(result, body))
        if file := request.meta.get(FILE_KEY):
            result = await local_pages.read_file(self.context, self._pages, job, result, file, body)
        if result.has_body and job.need & Markup.SITEMAP:  # it may take seconds
            result = await asyncio.wrap_future(in_daemon_thread(partial(bodies.read_other, job, result, body)))
        elif result.has_body:
            result = bodies.read_other(job, result, body)
        if result.document or not (result.has_body and result.is_html):
            return result
        is_slow = (result.seconds or 0) > _SLOW_RESPONSE and self.crawl.hosts.queue_of(job).targets
        if is_slow and not self._pages.has_worker:
            await asyncio.sleep(0.001)  # the next request goes out first, and the server works while we parse
        parse = bodies.page_parser(job, result, body, with_markdown=bool(self.context.options.pages_out))
        result = bodies.with_page(result, await self._pages.run(parse, body))
        if file:
            return local_pages.without_self_links(result, job.url)
        is_followed = job.need & (Markup.VISIT | Need.CHECK_SOFT_404 | Need.ANCHORS) and not job.need & Markup.SITEMAP
        return bodies.with_forwarding(job, result) if is_followed and not job.on_site else result
