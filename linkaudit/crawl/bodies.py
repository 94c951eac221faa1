"""Which bodies are downloaded, and how they are parsed."""

import re
from collections.abc import Callable
from functools import partial

from linkaudit.checks.placeholders import WALL
from linkaudit.core import limits, media_types, urls
from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import (
    DAMAGED,
    MESSAGE_TYPES,
    PDF_TYPE,
    Document,
    Failure,
    FailureCode,
    FetchResult,
    Placeholder,
    too_large,
)
from linkaudit.core.text import starts_like_html
from linkaudit.crawl.job import Job
from linkaudit.crawl.workers import may_be_slow
from linkaudit.parsers.css import read_stylesheet
from linkaudit.parsers.html.features import LONG_TEXT_LIMIT, SHORT_TEXT_LIMIT, add_robots
from linkaudit.parsers.html.links import address_in_refresh
from linkaudit.parsers.html.page import read_page
from linkaudit.parsers.html.redirects import is_prompt
from linkaudit.parsers.plain_text import read_message
from linkaudit.parsers.sitemap import read_sitemap, unzipped

_OPENING_TAG = re.compile(rb"\s*<(?!svg)[a-z]", re.I)
_CLOSING_TAG = re.compile(rb"</html>\s*(?:<|$)", re.I)  # not in a script's string
_MAY_FORWARD = re.compile(rb"<script|refresh", re.I)
_NO_SITEMAP = Failure(FailureCode.UNREADABLE, "is not a sitemap in a known format")
_SMALL_BODY = 64 * 1024  # downloading this much costs less than a new connection
_SHORT_BODY = 4 * 1024
STUB_BYTES = 12 * 1024  # a longer page is taken to have content of its own
_WALL_BYTES = 256 * 1024
_PLACEHOLDER_BYTES = 1024 * 1024


def is_pdf_to_read(job: Job, result: FetchResult) -> bool:
    return job.reads_pdf and result.content_type == PDF_TYPE


def size_limit(job: Job, result: FetchResult) -> int:
    if is_pdf_to_read(job, result):
        return limits.PDF_BYTES
    if job.need & Markup.SITEMAP:
        return limits.SITEMAP_BYTES if job.on_site or job.target_id else limits.OTHER_SITEMAP_BYTES
    return limits.PAGE_BYTES


def _is_read_whatever_its_type(job: Job) -> bool:
    return bool(job.need & (Markup.SITEMAP | Need.BODY) or (job.need & Markup.STYLE and job.on_site))


def holds_links(job: Job, result: FetchResult) -> bool:
    """True if links go unchecked unless the body is read."""
    return bool(job.need & Need.CRAWL) or _is_read_whatever_its_type(job) or is_pdf_to_read(job, result)


def expects_body(job: Job) -> bool:
    """Whether to start with GET, before the type is known."""
    if _is_read_whatever_its_type(job) or (job.reads_pdf and job.url.lower().endswith(".pdf")):
        return True
    is_read_if_a_page = job.need & (Need.CRAWL | Need.ANCHORS) or (job.need & Markup.VISIT and job.has_soft_404s)
    return bool(is_read_if_a_page) and not urls.names_a_file(job.url)


def wants_body(job: Job, result: FetchResult) -> bool:
    """Decided from the status and the headers."""
    if not result.succeeded:
        return False
    if _is_read_whatever_its_type(job) or is_pdf_to_read(job, result):
        return True
    if result.is_html or (result.content_type is None and result.method == "GET"):
        is_compared = job.need & Need.CHECK_SOFT_404 and job.has_soft_404s
        return bool(job.need & (Need.CRAWL | Need.ANCHORS | Markup.EMBED) or is_compared) or _may_stand_in(job, result)
    return _may_be_a_message(job, result) or is_doubtful_image(job.url, job.need, result)


def is_doubtful_image(url: str, need: int, result: FetchResult) -> bool:
    return bool(need & Markup.IMAGE) and media_types.may_be_no_image(result.content_type, url)


def _may_stand_in(job: Job, result: FetchResult) -> bool:
    """Another host's page may only forward its visitors if it is short, and may be a parked domain's if it is home."""
    return not job.on_site and bool(job.need & Need.CHECK_SOFT_404) and (result.size or 0) <= _stand_in_limit(job)


def _stand_in_limit(job: Job) -> int:
    return _PLACEHOLDER_BYTES if urls.is_home(job.url) else STUB_BYTES


def is_message_sized(result: FetchResult) -> bool:
    return result.content_type in MESSAGE_TYPES and (result.size or 0) <= _SHORT_BODY


def _may_be_a_message(job: Job, result: FetchResult) -> bool:
    """An error message in place of a page. A file is downloaded only on a host that has soft 404s."""
    if not is_message_sized(result) or job.need & Need.START_URL:
        return False
    is_downloaded = result.method == "GET" and not urls.names_a_file(job.url)
    return not job.target_id or bool(job.need & Need.CHECK_SOFT_404 and (job.has_soft_404s or is_downloaded))


def bytes_to_download(job: Job, result: FetchResult) -> int:
    if wants_body(job, result):
        if _may_be_a_message(job, result) and not (_is_read_whatever_its_type(job) or job.need & Markup.IMAGE):
            return _SHORT_BODY
        is_needed = holds_links(job, result) or job.need & (Need.ANCHORS | Markup.EMBED) or job.has_soft_404s
        return size_limit(job, result) if is_needed else _stand_in_limit(job)
    if result.is_html and (result.status or 0) >= 400:
        # It may be a bot wall or hold a login form, or a user's middleware may change the status.
        return _PLACEHOLDER_BYTES if job.need & (Need.CRAWL | Need.BODY) else _WALL_BYTES
    return _SMALL_BODY if result.size is not None else 0


def text_limit(job: Job) -> int:
    """Probes, and the pages that are compared with them, have more of their text read."""
    return LONG_TEXT_LIMIT if job.has_soft_404s or not job.target_id or job.need & Need.START_URL else SHORT_TEXT_LIMIT


def read_other(job: Job, result: FetchResult, body: bytes) -> FetchResult:
    """With its document unless it is a web page, and corrected where the body says more than the headers did."""
    if job.need & Markup.SITEMAP:
        as_sitemap = _parse_sitemap(job, result, body)
        if as_sitemap.document or not result.is_html:
            return as_sitemap
    if is_doubtful_image(job.url, job.need, result) and media_types.is_no_image(body):
        result = result._replace(refused=result.refused | Markup.IMAGE)
    # Browsers go by an image's content, whatever type it was sent as.
    if result.content_type is None or (result.is_html and job.need & Markup.EMBED and not job.need & Markup.VISIT):
        is_page = starts_like_html(body) or (result.is_html and _is_markup(body))
        result = result._replace(content_type="text/html" if is_page else None)
    if result.is_html:
        return result
    if job.need & Markup.STYLE and job.on_site:
        return result._replace(document=read_stylesheet(body, result.charset))
    if _may_be_a_message(job, result):
        return result._replace(document=read_message(body, result.charset, result.content_type != "text/plain"))
    return result


def with_error_page(job: Job, result: FetchResult, body: bytes) -> FetchResult:
    """For a response with an error status. Its page may show that the status is not about the link."""
    is_plainly_gone = result.status == 410 or (result.status == 404 and not _MAY_FORWARD.search(body))
    if is_plainly_gone or len(body) > _WALL_BYTES or may_be_slow(body):
        return result
    features = page_parser(job, result, body)().features
    assert features is not None
    if result.status != 404:
        if features.placeholder == Placeholder.WALL:
            return result._replace(failure=Failure(FailureCode.BOT_WALL, WALL.error or ""))
        is_parked = features.placeholder == Placeholder.PARKED
        return result._replace(observed=result.observed | Observed.PARKED_PAGE * is_parked)
    target, path = features.forwards_to, urls.path_of(job.url)
    # A static host's error page is the only place for a site that has moved to pass each path on.
    if target and not job.on_site and path != "/" and urls.path_of(target).endswith(path):
        return result._replace(location=target)
    is_shell = bool(features.shell or target) and not features.says_missing
    return result._replace(observed=result.observed | Observed.SCRIPT_SHELL * is_shell)


def page_parser(job: Job, result: FetchResult, body: bytes, with_markdown: bool = False) -> Callable[[], Document]:
    """It can be sent to a worker. A later link may ask for the links of any page of the site before it is recorded."""
    with_links = result.succeeded and (job.on_site or not job.target_id)
    return partial(
        read_page,
        body,
        job.url,
        result.charset,
        is_xhtml=result.content_type != "text/html",
        with_links=with_links,
        with_markdown=with_markdown and with_links,
        text_limit=text_limit(job),
        is_sampled=with_links and bool(job.need & Need.SAMPLED),
        is_external=not job.on_site,
        toolbars=job.toolbars,
    )


def with_page(result: FetchResult, document: Document) -> FetchResult:
    if result.robots and document.features:
        add_robots(document.features, result.robots)
    return result._replace(document=document)


def with_forwarding(job: Job, result: FetchResult) -> FetchResult:
    """Another host's page that only forwards its visitors counts as a redirect. The site's own get a row."""
    features = result.features
    if features is None:
        return result
    location, features.forwards_to = features.forwards_to, None
    if result.refresh and is_prompt(result.refresh, is_brief=features.bare):
        location = urls.resolve(address_in_refresh(result.refresh) or "", job.url)
    is_redirect = not features.placeholder and location and location.startswith(urls.WEB) and location != job.url
    return result._replace(location=location) if is_redirect else result


def _is_markup(body: bytes) -> bool:
    return _OPENING_TAG.match(body) is not None or _CLOSING_TAG.search(body.rstrip()[-1000:]) is not None


def _parse_sitemap(job: Job, result: FetchResult, packed: bytes) -> FetchResult:
    body = unzipped(packed, limit := size_limit(job, result))
    if body is None or len(body) > limit:
        return result._replace(failure=DAMAGED if body is None else too_large(limit))
    sitemap = read_sitemap(body, result.charset, is_robots_file=urls.path_of(job.url).endswith("/robots.txt"))
    return result._replace(document=sitemap, failure=result.failure or (None if sitemap else _NO_SITEMAP))
