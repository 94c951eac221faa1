"""What the status and the headers of a response say, and how much of its body is downloaded."""

import re
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.http import Response

from linkaudit import data
from linkaudit.core import media_types, urls
from linkaudit.core.flags import Observed
from linkaudit.core.models import PDF_TYPE, REDIRECTS, Failure, FailureCode, FetchResult, too_large
from linkaudit.crawl import bodies
from linkaudit.crawl.hosts.retries import rate_limit_in
from linkaudit.crawl.job import OTHER_COOKIES_KEY, Job
from linkaudit.download.handler import BODY_FAILURE_KEY, STOPPED_FLAG

SENT_AT_KEY = "linkaudit_sent_at"  # in request.meta
_ASCII = bytes(range(0x20, 0x7F))
_NOT_FOR_REDIRECTS = ("file:", "data:", "javascript:", "about:", "blob:")
_SIGNATURES = [(wall["header"].title().encode(), wall) for wall in data.load("vendors")["bot_wall"]]
_ANY_WALL = 999


def result_of(job: Job, request: Request, response: Response) -> FetchResult:
    result = _from_headers(job, request, response)
    if request.method == "HEAD" or result.failure or not bodies.wants_body(job, result):
        return result
    failure: Failure | None = request.meta.get(BODY_FAILURE_KEY)
    if STOPPED_FLAG in response.flags:
        failure = too_large(bodies.size_limit(job, result))
    if failure is None:
        return result._replace(has_body=True, size=len(response.body))
    # The status has shown that the link works. That is enough, unless the body holds links to check.
    if job.target_id and not bodies.holds_links(job, result):
        return result
    return result._replace(failure=failure, has_body=failure.code == FailureCode.CUT_OFF and bool(response.body))


def _from_headers(job: Job, request: Request, response: Response) -> FetchResult:
    fields = {name: values[-1].decode("latin-1") for name, values in dict.items(response.headers) if values}
    status, sent_at = response.status, request.meta.get(SENT_AT_KEY) or time.monotonic()
    content_type, charset = _content_type(job.url, fields.get(b"Content-Type", ""))
    length = fields.get(b"Content-Length", "")
    is_nosniff = fields.get(b"X-Content-Type-Options", "").lower().startswith("nosniff")
    result = FetchResult(
        request.method,
        status,
        content_type,
        size=int(length) if length.isdecimal() and len(length) < 18 else None,
        seconds=round(time.monotonic() - sent_at, 4),
        sets_cookie=b"Set-Cookie" in fields,
        etag=fields.get(b"Etag"),
        modified=fields.get(b"Last-Modified"),
        anonymous=job.anonymous,
        served=job.need,
        observed=Observed.WITH_COOKIES * request.meta.get(OTHER_COOKIES_KEY, False),
        refused=media_types.refused_uses(content_type, is_nosniff),
        sent_at=sent_at,
        charset=charset,
        robots=fields.get(b"X-Robots-Tag"),
        refresh=fields.get(b"Refresh") if status != 304 else None,
    )
    if wall := bot_wall_in(status, fields):
        return result._replace(failure=Failure(FailureCode.BOT_WALL, wall))
    if status in REDIRECTS:
        return _with_redirect(job, result, fields.get(b"Location"), request.meta.get(BODY_FAILURE_KEY))
    if status in (429, 503):
        result = result._replace(retry_after=_seconds_to_wait(fields.get(b"Retry-After"), fields.get(b"Date")))
        return result._replace(failure=rate_limit_in(result))
    return result


def _with_redirect(job: Job, result: FetchResult, location: str | None, damage: Failure | None) -> FetchResult:
    url = None if location is None else urls.resolve(quote_from_bytes(location.encode("latin-1"), _ASCII), job.url)
    if url and not url.startswith(_NOT_FOR_REDIRECTS):
        return result._replace(location=url)
    where = f"a {url.partition(':')[0]}: URL" if url else "nowhere" if location is None else "an invalid URL"
    return result._replace(failure=damage or Failure(FailureCode.BAD_REDIRECT, f"redirects to {where}"))


def body_limit(job: Job, method: str, meta: dict[str, object], status: int, content_type: str, size: int | None) -> int:
    result = FetchResult(method, status, _content_type(job.url, content_type)[0], size)
    meta["download_maxsize"] = bodies.size_limit(job, result)  # after decompression
    return bodies.bytes_to_download(job, result)


def _content_type(url: str, header: str) -> tuple[str | None, str | None]:
    media_type, charset = media_types.parse_content_type(header)
    is_pdf = media_type in (None, "application/octet-stream") and url.lower().endswith(".pdf")
    return PDF_TYPE if is_pdf else media_type, charset


def _seconds_to_wait(retry_after: str | None, server_date: str | None) -> float | None:
    """A date is measured by the server's own clock where it gives one."""
    if retry_after is None:
        return None
    if re.fullmatch(r"\s*\d+(\.\d+)?\s*", retry_after, re.A):
        return float(retry_after)
    try:
        now = _timestamp(server_date) if server_date else time.time()
        return max(_timestamp(retry_after) - now, 0.0)
    except (ValueError, OverflowError):
        return None


def _timestamp(date: str) -> float:
    """HTTP dates are in UTC, though the asctime format doesn't say so."""
    moment = parsedate_to_datetime(date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def bot_wall_in(status: int, headers: Mapping[bytes, str]) -> str | None:
    """A sentence about the wall that gave this response, if one did."""
    if status == _ANY_WALL:
        return "a bot wall answered with status 999"
    for name, wall in _SIGNATURES:
        has_header = name in headers and wall.get("value", "") in headers[name].lower()
        if has_header and status in wall.get("statuses", [status]):
            return f"a bot wall ({wall['vendor']}) answered in place of the page"
    return None
