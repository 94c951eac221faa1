"""Which bodies are worth downloading, and parsing those that are."""

from __future__ import annotations

import re

from linkaudit.core import limits, urls
from linkaudit.core.models import PDF_TYPE, Document, Need, Reason, Trouble, Verdict
from linkaudit.crawl.job import Fetch
from linkaudit.download.errors import DAMAGED, too_large
from linkaudit.parsers import html
from linkaudit.parsers.css import read_stylesheet
from linkaudit.parsers.html_features import LONG_TEXT_LIMIT, SHORT_TEXT_LIMIT
from linkaudit.parsers.sitemap import read_sitemap, unzipped

_OPENING_TAG = re.compile(rb"\s*<(?!svg)[a-z]", re.I)
_CLOSING_TAG = re.compile(rb"</html>\s*(?:<|$)", re.I)  # not in a script's string
_NO_SITEMAP = Trouble(Verdict.UNVERIFIED, Reason.UNREADABLE, "is not a sitemap of any kind that we know")


def is_pdf_to_read(fetch: Fetch) -> bool:
    return fetch.may_be_read_as_pdf and fetch.result.content_type == PDF_TYPE


def size_limit(fetch: Fetch) -> int:
    if is_pdf_to_read(fetch):
        return limits.PDF_BYTES
    return limits.SITEMAP_BYTES if fetch.target.need & Need.SITEMAP else limits.PAGE_BYTES


def _is_read_whatever_its_type(fetch: Fetch) -> bool:
    need = fetch.target.need
    return bool(need & (Need.SITEMAP | Need.BODY) or (need & Need.STYLE and fetch.on_site))


def holds_links(fetch: Fetch) -> bool:
    """True if links go unchecked unless the body is read."""
    return bool(fetch.target.need & Need.CRAWL) or _is_read_whatever_its_type(fetch) or is_pdf_to_read(fetch)


def expects_to_read(fetch: Fetch) -> bool:
    """Whether to go straight to GET, before the type is known."""
    need = fetch.target.need
    if _is_read_whatever_its_type(fetch) or (fetch.may_be_read_as_pdf and fetch.url.lower().endswith(".pdf")):
        return True
    is_read_if_a_page = need & (Need.CRAWL | Need.ANCHORS) or (need & Need.VISIT and fetch.host_is_soft)
    return bool(is_read_if_a_page) and not urls.names_a_file(fetch.url)


def wants_body(fetch: Fetch) -> bool:
    """Decided from the headers."""
    need, result = fetch.target.need, fetch.result
    if not result.succeeded or result.trouble:
        return False
    if _is_read_whatever_its_type(fetch) or is_pdf_to_read(fetch):
        return True
    if result.is_html or (result.content_type is None and result.method == "GET"):
        return bool(
            need & (Need.CRAWL | Need.ANCHORS | Need.EMBED) or (need & Need.CHECK_SOFT_404 and fetch.host_is_soft)
        )
    return False


def read(fetch: Fetch, body: bytes, with_links: bool, with_markdown: bool = False) -> Document | None:
    """Parse the body as what it is. Corrects the answer where the body says more than the headers did."""
    need, result = fetch.target.need, fetch.result
    if need & Need.SITEMAP and ((sitemap := _sitemap(fetch, body)) or not result.is_html):
        return sitemap
    # Browsers go by an image's content, whatever type it was sent as.
    if result.content_type is None or (result.is_html and need & Need.EMBED and not need & Need.VISIT):
        is_page = html.starts_like_html(body) or (result.is_html and _is_markup(body))
        result.content_type = "text/html" if is_page else None
    if result.is_html:
        return html.read_page(
            body,
            fetch.url,
            fetch.charset,
            is_xhtml=result.content_type != "text/html",
            with_links=with_links,
            with_markdown=with_markdown and with_links,
            text_limit=text_limit(fetch),
        )
    return read_stylesheet(body, fetch.charset) if need & Need.STYLE and fetch.on_site else None


def _is_markup(body: bytes) -> bool:
    return _OPENING_TAG.match(body) is not None or _CLOSING_TAG.search(body.rstrip()[-1000:]) is not None


def text_limit(fetch: Fetch) -> int:
    """Probes, and the pages that are compared with them, get the thorough look."""
    return (
        LONG_TEXT_LIMIT if fetch.host_is_soft or fetch.reply or fetch.target.need & Need.START_URL else SHORT_TEXT_LIMIT
    )


def _sitemap(fetch: Fetch, packed: bytes) -> Document | None:
    result = fetch.result
    body = unzipped(packed, limits.SITEMAP_BYTES)
    if body is None or len(body) > limits.SITEMAP_BYTES:
        result.trouble = DAMAGED if body is None else too_large(limits.SITEMAP_BYTES)
        return None
    is_robots_file = urls.path_of(fetch.url) == "/robots.txt"
    sitemap = read_sitemap(body, fetch.charset, is_robots_file)
    if sitemap is None and not result.is_html:
        result.trouble = result.trouble or _NO_SITEMAP
    return sitemap
