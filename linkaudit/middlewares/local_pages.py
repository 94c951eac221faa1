"""Parsing those files of a folder that can't be read as any other web page."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkaudit.core import urls
from linkaudit.core.limits import MIB
from linkaudit.core.models import PDF_TYPE, Document, FetchResult, Markup
from linkaudit.core.text import text_of
from linkaudit.crawl import bodies
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job
from linkaudit.local.folder import File, is_markdown, text_in
from linkaudit.local.repository import Repository, line_count_of
from linkaudit.local.routes import NOT_UTF_8
from linkaudit.middlewares.local_files import FILE_KEY

_LONGEST_SOURCE = 2 * MIB  # code hosts show no lines of a larger file
_ERROR_PAGE = re.compile(r"/404(?:\.html|/|/index\.html)?$")


class LocalPagesMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (self.context.folder or self.context.remaps):
            raise NotConfigured

    async def process_response(self, request: Request, response: Response) -> Response:
        result: FetchResult | None = request.meta.get(RESULT_KEY)
        file: File | None = request.meta.get(FILE_KEY)
        if result and file and result.succeeded:
            request.meta[RESULT_KEY] = await self._parsed(request.meta[JOB_KEY], result, file, response.body)
        return response

    async def _parsed(self, job: Job, result: FetchResult, file: File, body: bytes) -> FetchResult:
        folder = self.context.folder_for(job.url)
        if isinstance(folder, Repository) and result.has_body and is_markdown(file.name):
            from linkaudit.parsers.markdown.gfm import read_markdown

            text = text_of(body)
            if 4 * text.count("\0") > len(text):  # UTF-32, or UTF-16 with no byte order mark
                return result._replace(failure=NOT_UTF_8, has_body=False)
            parse = partial(read_markdown, text, folder.generator_of(Path(file).parent), file.name.endswith(".mdx"))
            with self.crawl.bodies.holding(len(body)):
                document = await self.crawl.parser.run(parse, body) or parse()
            document.markdown = text if self.context.options.pages_out else None
            return result._replace(document=document, has_body=False)  # no other middleware may take it for HTML
        if isinstance(folder, Repository) and not (result.has_body or result.is_html):
            return result._replace(document=_source_file(file, result))
        if result.has_body and _ERROR_PAGE.search(job.url):
            result = bodies.parse(job, result, body, True, bool(self.context.options.pages_out))
            return result._replace(document=result.document and _without_self_links(result.document, job.url))
        return result


def _source_file(file: File, result: FetchResult) -> Document | None:
    """Its lines are counted whether or not a link names one, as a later link might."""
    is_media = (result.content_type or "").startswith(("image/", "audio/", "font/", PDF_TYPE))
    if is_media or (result.size or 0) > _LONGEST_SOURCE or not os.access(file, os.R_OK):
        return None
    return Document("file", anchors=[line_count_of(text_in(file))])


def _without_self_links(page: Document, url: str) -> Document:
    """The error page is shown at any address. Its generator gives it one of its own, which no host need serve."""

    def is_self_link(href: str) -> bool:
        target = urls.without_fragment(urls.resolve(href, page.base or url) or "")
        return href.startswith("#") or _ERROR_PAGE.search(target) is not None

    return replace(
        page, links=[link for link in page.links if not (link.kind & Markup.VISIT and is_self_link(link.href))]
    )
