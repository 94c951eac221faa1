"""`pdf`: reading the site's PDFs."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkaudit.core.models import Reason, Trouble, Verdict
from linkaudit.crawl import parsing
from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.crawl.workshop import Workshop
from linkaudit.parsers.pdf_process import read_pdf_in_subprocess

_AT_ONCE = 2


class PdfMiddleware(Component):
    """A PDF that can't be read is a warning: its own link works."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.audit.options.pdf:
            raise NotConfigured
        self._workshop = Workshop(self.audit.hosts, _AT_ONCE)

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None or not (fetch.result.succeeded and parsing.is_pdf_to_read(fetch)):
            return response
        if trouble := fetch.result.trouble:
            if trouble.reason != Reason.BLOCKED:
                fetch.result.trouble = Trouble(Verdict.WARNING, Reason.UNREADABLE, trouble.error)
            return response
        async with self._workshop.turn():
            result = await read_pdf_in_subprocess(response.body)
        if isinstance(result, str):
            fetch.result.trouble = Trouble(Verdict.WARNING, Reason.UNREADABLE, f"the PDF {result}, so it was not read")
        else:
            fetch.document = result
        return response
