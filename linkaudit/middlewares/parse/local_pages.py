"""Parsing those files of a folder that can't be read as any other web page."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.limits import MIB
from linkaudit.core.models import DAMAGED, PDF_TYPE, Document, FetchResult, FileFeatures
from linkaudit.core.text import line_count_of, text_of
from linkaudit.crawl.job import Job
from linkaudit.crawl.workers import PageParser
from linkaudit.fix.syntax.documents import read_text
from linkaudit.local.folder import File, is_markdown, text_in
from linkaudit.local.repository import Repository
from linkaudit.local.routes import NOT_UTF_8
from linkaudit.parsers.notebook import jupyter_anchors, markdown_in

_LONGEST_SOURCE = 2 * MIB  # code hosts show no lines of a larger file
_ERROR_PAGE = re.compile(r"/404(?:\.html|/|/index\.html)?$")


async def read_file(
    context: AuditContext, parser: PageParser, job: Job, result: FetchResult, file: File, body: bytes
) -> FetchResult:
    """For a repository's documents, and its files that are no pages."""
    folder = context.folder_for(job.url)
    if not isinstance(folder, Repository):
        return result
    if not (result.has_body and folder.is_text(file)):
        return result if result.has_body or result.is_html else result._replace(document=_source_file(file, result))
    from linkaudit.parsers.markdown.gfm import read_markdown

    text, suffix = text_of(body), Path(file).suffix.lower()
    if 4 * text.count("\0") > len(text):  # UTF-32, or UTF-16 with no byte order mark
        return result._replace(failure=NOT_UTF_8, has_body=False)
    if not (is_markdown(suffix) or suffix == ".ipynb"):
        return result._replace(document=await parser.run(partial(read_text, text, suffix), body), has_body=False)
    if (markdown := markdown_in(text) if suffix == ".ipynb" else text) is None:
        return result._replace(failure=DAMAGED, has_body=False)
    parse = partial(read_markdown, markdown, folder.generator_of(Path(file).parent), file.name.endswith(".mdx"))
    document = await parser.run(parse, body)
    document.anchors = [*(document.anchors or ()), *(jupyter_anchors(markdown) if suffix == ".ipynb" else ())]
    document.markdown = markdown if context.options.pages_out else None
    return result._replace(document=document, has_body=False)  # no later step may take it for HTML


def _source_file(file: File, result: FetchResult) -> Document | None:
    """Its lines are counted whether or not a link names one, as a later link might."""
    is_media = (result.content_type or "").startswith(("image/", "audio/", "font/", PDF_TYPE))
    if is_media or (result.size or 0) > _LONGEST_SOURCE or not os.access(file, os.R_OK):
        return None
    return Document("file", anchors=[], file=FileFeatures(line_count_of(text_in(file))))


def without_self_links(result: FetchResult, url: str) -> FetchResult:
    """The error page is shown at any address. Its generator gives it one of its own, which no host need serve."""
    if (page := result.document) is None or not _ERROR_PAGE.search(url):
        return result

    def is_self_link(href: str) -> bool:
        target = urls.without_fragment(urls.resolve(href, page.base or url) or "")
        return href.startswith("#") or _ERROR_PAGE.search(target) is not None

    links = [link for link in page.links if not (link.kind & Markup.VISIT and is_self_link(link.href))]
    return result._replace(document=replace(page, links=links))
