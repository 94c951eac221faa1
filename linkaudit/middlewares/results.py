"""Building a job's `FetchResult` from its response or its exception, after users' middlewares have run."""

import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import partial
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response

from linkaudit import signals
from linkaudit.core import media_types, urls
from linkaudit.core.models import PDF_TYPE, REDIRECTS, Failure, FailureCode, FetchResult, Need, Observed, too_large
from linkaudit.crawl import bodies
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.hosts.retries import rate_limit_in
from linkaudit.crawl.job import IGNORED, JOB_KEY, OTHER_COOKIES_KEY, RESULT_KEY, Job
from linkaudit.detect.bot_walls import bot_wall_in
from linkaudit.download.errors import DownloadError
from linkaudit.download.handler import BODY_FAILURE_KEY, BODY_LIMIT_KEY, STOPPED_FLAG

_SENT_AT_KEY = "linkaudit_sent_at"
_ASCII = bytes(range(0x20, 0x7F))
_NOT_FOR_REDIRECTS = ("file:", "data:", "javascript:", "about:", "blob:")


class FetchResultMiddleware(AuditComponent):
    def process_request(self, request: Request) -> None:
        meta = request.meta
        if job := meta.get(JOB_KEY):
            meta.pop(RESULT_KEY, None)
            meta.pop(BODY_FAILURE_KEY, None)
            meta[_SENT_AT_KEY] = time.monotonic()
            meta[BODY_LIMIT_KEY] = partial(_body_limit, job, request.method, meta)
            self.crawl.send(signals.about_to_request, url=self.context.site.display(job.url), method=request.method)

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Any other exception is a bug. It gets no result, and stops the audit in the request's errback."""
        if (job := request.meta.get(JOB_KEY)) and isinstance(exception, DownloadError | IgnoreRequest | StopDownload):
            failure = exception.failure if isinstance(exception, DownloadError) else IGNORED
            sent_at = request.meta.get(_SENT_AT_KEY, 0.0)
            request.meta[RESULT_KEY] = FetchResult(
                request.method, anonymous=job.anonymous, failure=failure, sent_at=sent_at
            )

    def process_response(self, request: Request, response: Response) -> Response:
        if job := request.meta.get(JOB_KEY):
            result = self._from_headers(job, request, response)
            if request.method != "HEAD" and not result.failure and bodies.wants_body(job, result):
                result = _with_body(job, result, response, request.meta.get(BODY_FAILURE_KEY))
            elif response.status >= 400 and result.is_html and response.body and not result.failure:
                result = bodies.with_error_page(job, result, response.body)
                result = result._replace(location=result.location and self.crawl.redactor.url(result.location))
            request.meta[RESULT_KEY] = result
        return response

    def _from_headers(self, job: Job, request: Request, response: Response) -> FetchResult:
        fields = {name: values[-1].decode("latin-1") for name, values in dict.items(response.headers) if values}
        status, sent_at = response.status, request.meta.get(_SENT_AT_KEY) or time.monotonic()
        content_type, charset = _content_type(job.url, fields.get(b"Content-Type", ""))
        is_nosniff = fields.get(b"X-Content-Type-Options", "").lower().startswith("nosniff")
        result = FetchResult(
            request.method,
            status,
            content_type,
            size=_size(fields.get(b"Content-Length", "")),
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
            return self._with_redirect(job, result, fields.get(b"Location"), request.meta.get(BODY_FAILURE_KEY))
        if status in (429, 503):
            result = result._replace(retry_after=_seconds_to_wait(fields.get(b"Retry-After"), fields.get(b"Date")))
            return result._replace(failure=rate_limit_in(result))
        return result

    def _with_redirect(
        self, job: Job, result: FetchResult, location: str | None, damage: Failure | None
    ) -> FetchResult:
        url = None if location is None else urls.resolve(quote_from_bytes(location.encode("latin-1"), _ASCII), job.url)
        if url and not url.startswith(_NOT_FOR_REDIRECTS):
            # The login form and the browser need their redirects as they are. None of them is stored.
            return result._replace(location=url if job.need & Need.BODY else self.crawl.redactor.url(url, job.need))
        where = f"a {url.partition(':')[0]}: URL" if url else "nowhere" if location is None else "an invalid URL"
        return result._replace(failure=damage or Failure(FailureCode.BAD_REDIRECT, f"redirects to {where}"))


def _with_body(job: Job, result: FetchResult, response: Response, failure: Failure | None) -> FetchResult:
    if STOPPED_FLAG in response.flags:
        failure = too_large(bodies.size_limit(job, result))
    if failure is None:
        return result._replace(has_body=True, size=len(response.body))
    # The status has shown that the link works. That is enough, unless the body holds links to check.
    if job.target_id and not bodies.holds_links(job, result):
        return result
    return result._replace(failure=failure, has_body=failure.code == FailureCode.CUT_OFF and bool(response.body))


def _body_limit(job: Job, method: str, meta: dict[str, object], status: int, headers: Headers) -> int:
    content_type, length = (
        dict.get(headers, name, [b""])[-1].decode("latin-1") for name in (b"Content-Type", b"Content-Length")
    )
    result = FetchResult(method, status, _content_type(job.url, content_type)[0], _size(length))
    meta["download_maxsize"] = bodies.size_limit(job, result)  # after decompression
    return bodies.bytes_to_download(job, result)


def _size(content_length: str) -> int | None:
    return int(content_length) if content_length.isdecimal() and len(content_length) < 18 else None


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
