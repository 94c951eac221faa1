"""Parsing those files of a folder that can't be read as any other web page."""

import re
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkaudit.core import urls
from linkaudit.core.models import Document, FetchResult, Need
from linkaudit.crawl import parsing
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job

_ERROR_PAGE = re.compile(r"/404(?:\.html|/|/index\.html)?$")


class LocalPagesMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.context.folder is None:
            raise NotConfigured

    def process_response(self, request: Request, response: Response) -> Response:
        result: FetchResult | None = request.meta.get(RESULT_KEY)
        if result is None or not result.has_body:
            return response
        job: Job = request.meta[JOB_KEY]
        if job.on_site and _ERROR_PAGE.search(job.url):
            result = parsing.parse(job, result, response.body, True, bool(self.context.options.pages_out))
            document = result.document and _without_self_links(result.document, job.url)
            request.meta[RESULT_KEY] = result._replace(document=document)
        return response


def _without_self_links(page: Document, url: str) -> Document:
    """The error page is shown at any address. Its generator gives it one of its own, which no host need serve."""

    def is_self_link(href: str) -> bool:
        target = urls.without_fragment(urls.resolve(href, page.base or url) or "")
        return href.startswith("#") or _ERROR_PAGE.search(target) is not None

    return replace(
        page, links=[link for link in page.links if not (link.kind & Need.VISIT and is_self_link(link.href))]
    )
