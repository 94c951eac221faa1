"""Turning whatever comes back, a response or an exception, into an `Answer`."""

from __future__ import annotations

import re
import time
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Headers, Response

from linkaudit import signals
from linkaudit.checks.bot_walls import bot_wall_in
from linkaudit.core import urls
from linkaudit.core.models import PDF_TYPE, REDIRECTS, FetchResult, Reason, Trouble, Verdict
from linkaudit.crawl import parsing
from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.download import errors as failures
from linkaudit.download.internals import ON_HEADERS_KEY

TOO_LARGE = "too_large"  # a flag on a response whose body was left out

_READ_ANYWAY = 64 * 1024  # a body this small costs less than a new connection
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_ASCII = bytes(range(0x20, 0x7F))
_NOT_FOR_REDIRECTS = ("file:", "data:", "javascript:", "about:", "blob:")
_IGNORED = Trouble(Verdict.SKIPPED, Reason.EXCLUDED, "was turned down by a downloader middleware")


class AnswerMiddleware(Component):
    """The middlewares above this one see only responses, and read what happened from `fetch.answer`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._compression = HttpCompressionMiddleware.from_crawler(crawler)

    def process_request(self, request: Request) -> None:
        fetch: Fetch | None = request.meta.get(META_KEY)
        self._compression.process_request(request)
        if fetch:
            fetch.result, fetch.wants_body, fetch.retry_after = (
                FetchResult(request.method, anonymous=fetch.anonymous),
                False,
                None,
            )
            request.meta[ON_HEADERS_KEY] = partial(self._on_headers, fetch, request.meta)
            url = self.audit.site.shown(fetch.url)
            self.audit.send(signals.about_to_request, url=url, method=request.method)

    def _on_headers(
        self, fetch: Fetch, meta: dict[str, Any], status: int, headers: Headers, body_length: int | None
    ) -> bool:
        """Whether to download the body."""
        self._describe(fetch, status, headers)
        meta["download_maxsize"] = parsing.size_limit(fetch)
        return fetch.wants_body or (body_length is not None and body_length <= _READ_ANYWAY)

    def _describe(self, fetch: Fetch, status: int, headers: Headers) -> None:
        fields = {name.decode("latin-1").lower(): values[-1] for name, values in dict.items(headers) if values}

        def field(name: str) -> str | None:
            return fields[name].decode("latin-1") if name in fields else None

        result = fetch.result
        result.status = status
        content_type = field("content-type") or ""
        result.content_type = re.split("[;,]", content_type)[0].strip().lower() or None
        if result.content_type in (None, "application/octet-stream") and fetch.url.lower().endswith(".pdf"):
            result.content_type = PDF_TYPE
        fetch.charset = charset[1] if (charset := _CHARSET.search(content_type)) else None
        length = field("content-length") or ""
        result.size = int(length) if length.isdecimal() and len(length) < 18 else None
        result.etag, result.modified = field("etag"), field("last-modified")
        fetch.refresh = field("refresh") if status != 304 else None
        result.sets_cookie = "set-cookie" in fields
        result.served = fetch.target.need
        if wall := bot_wall_in(status, field):
            result.trouble = Trouble(Verdict.UNVERIFIED, Reason.BLOCKED, wall)
        elif status in REDIRECTS:
            self._note_redirect(fetch, fields.get("location"))
        elif status in (429, 503):
            fetch.retry_after = _seconds_to_wait(field("retry-after"), field("date"))
        fetch.wants_body = parsing.wants_body(fetch)

    def _note_redirect(self, fetch: Fetch, location: bytes | None) -> None:
        url = None if location is None else urls.resolve(quote_from_bytes(location, _ASCII), fetch.url)
        if url and not url.startswith(_NOT_FOR_REDIRECTS):
            fetch.result.location = self.audit.redactor.url(url)
            return
        where = f"a {url.partition(':')[0]}: URL" if url else "nowhere" if location is None else "an invalid URL"
        fetch.result.trouble = Trouble(Verdict.BROKEN, Reason.BAD_REDIRECT, f"redirects to {where}")

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None:
            return None
        if isinstance(exception, IgnoreRequest):
            trouble = _IGNORED
        elif isinstance(exception, DownloadCancelledError):
            trouble = failures.too_large(parsing.size_limit(fetch))
        elif not failures.is_download_error(exception):
            return None  # a bug, which the errback reports
        else:
            port = int(urls.host_of(fetch.url).rpartition("]")[2].partition(":")[2] or 443)
            refusal = self.audit.session.trust.refusals.get((urls.hostname_of(fetch.url), port))
            trouble = failures.trouble_from(
                exception, request.meta["download_timeout"], bool(request.meta.get("proxy")), refusal
            )
        if fetch.result.status is None:
            fetch.result.trouble = trouble
            if trouble is fetch.lane.host.given_up and not fetch.was_sent:
                fetch.result.method = None
        else:
            self._lose_body(fetch, trouble if trouble.reason != Reason.CONNECTION else failures.CUT_OFF)
            fetch.wants_body = False
        return Response(request.url, status=fetch.result.status or 0, flags=["failed"])

    @staticmethod
    def _lose_body(fetch: Fetch, trouble: Trouble) -> None:
        """The status has shown that the link works. That is enough, unless the body holds links to check."""
        if fetch.wants_body and (fetch.reply or parsing.holds_links(fetch)):
            fetch.result.trouble = trouble
        else:
            fetch.wants_body = False

    def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None:
            return self._compression.process_response(request, response)
        self.audit.hosts.free_slot(fetch)
        result, fetch.was_sent = fetch.result, True
        result.seconds = round(time.monotonic() - fetch.sent_at, 4)
        if "failed" in response.flags:
            return response
        if result.status is None:  # it didn't come over the network
            self._describe(fetch, response.status, response.headers)
        if not fetch.wants_body or request.method == "HEAD":
            return response
        if TOO_LARGE in response.flags:
            self._lose_body(fetch, failures.too_large(parsing.size_limit(fetch)))
        if "dataloss" in response.flags:
            self._lose_body(fetch, failures.CUT_OFF)
        try:
            decoded = self._compression.process_response(request, response)
        except Exception as error:  # each codec has errors of its own
            is_large = isinstance(error, IgnoreRequest)
            self._lose_body(fetch, failures.too_large(parsing.size_limit(fetch)) if is_large else failures.DAMAGED)
            fetch.wants_body = False
            return response
        result.size = len(decoded.body)
        return decoded


def _seconds_to_wait(retry_after: str | None, server_date: str | None) -> float | None:
    """A date is measured by the server's own clock where it gives one."""
    if retry_after is None:
        return None
    if re.fullmatch(r"\s*\d+(\.\d+)?\s*", retry_after, re.A):
        return float(retry_after)
    try:
        now = parsedate_to_datetime(server_date).timestamp() if server_date else time.time()
        return max(parsedate_to_datetime(retry_after).timestamp() - now, 0.0)
    except (ValueError, OverflowError):
        return None
