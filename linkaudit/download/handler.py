"""The download handler for http and https, on libcurl."""

import asyncio
import contextlib

import pycurl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from linkaudit.core import limits, urls
from linkaudit.core.models import DAMAGED, Failure
from linkaudit.download import errors, tls
from linkaudit.download.proxies import proxy_for
from linkaudit.download.tls import CHAIN_KEY, Authorities, Inspection
from linkaudit.download.transfer import BODY_LIMIT_KEY, Transfer
from linkaudit.signals import crawl_stopped

# In request.meta. A request with a body limit gets its response even if the body is incomplete, with the reason here.
BODY_FAILURE_KEY = "linkaudit_body_failure"
STOPPED_FLAG = "download_stopped"  # on a response whose body is longer than the limit

_PROXY_ERRORS = (pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_COULDNT_CONNECT, errors.E_PROXY)
_TLS_ERRORS = (pycurl.E_SSL_CONNECT_ERROR, pycurl.E_PEER_FAILED_VERIFICATION)
_PROTOCOL_ERRORS = (pycurl.E_UNSUPPORTED_PROTOCOL, errors.E_WEIRD_SERVER_REPLY, *errors.CONNECTION_LOST)


class CurlDownloadHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._authorities = Authorities(crawler.settings.get("LINKAUDIT_CA_FILE"))
        self._verifies = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._multi = pycurl.AsyncCurlMulti()
        # Idle connections. There is one handler for each of the two schemes.
        self._multi.setopt(pycurl.M_MAXCONNECTS, limits.max_connections() // 2)
        self._idle: list[Transfer] = []
        self._is_stopped = False
        crawler.signals.connect(self._abort, crawl_stopped)

    def new_transfer(self) -> Transfer:
        return Transfer()

    async def download_request(self, request: Request) -> Response:
        has_own_chain = bool(request.meta.get(CHAIN_KEY))
        transfer = self._idle.pop() if self._idle and not has_own_chain else self.new_transfer()
        code, message = await self._perform(transfer, request)
        is_repeatable = request.method in ("GET", "HEAD") and not request.body
        # A body that a server sent after HEAD is still on a reused connection, and is read as the next response.
        is_stale = code in _PROTOCOL_ERRORS and not transfer.curl.getinfo(pycurl.NUM_CONNECTS) and not transfer.status
        if is_repeatable and (is_stale or code in errors.HTTP2_ERRORS):
            transfer, is_repeatable = self.new_transfer(), False
            transfer.curl.setopt(pycurl.FRESH_CONNECT, True)
            transfer.curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
            code, message = await self._perform(transfer, request)
        try:
            failure = await self._failure(transfer, request, code, message) if code else None
            return self._response(transfer, request, failure)
        finally:
            transfer.chunks = []
            if is_repeatable and not has_own_chain:  # the others have options that would stay set
                self._idle.append(transfer)

    async def _perform(self, transfer: Transfer, request: Request, verifies: bool = True) -> tuple[int, str]:
        """Returns libcurl's error code, which is 0 for none, and its message."""
        if self._is_stopped:
            raise IgnoreRequest
        proxy = proxy_for(request)
        transfer.prepare(request, proxy, self.crawler)
        if not transfer.has_authorities and (request.url.startswith("https:") or proxy):
            transfer.has_authorities = True
            self._authorities.configure(transfer.curl, request.meta.get(CHAIN_KEY), verifies and self._verifies)
        try:
            await self._multi.perform(transfer.curl)
        except pycurl.error as error:
            if transfer.bug:
                raise transfer.bug from None
            return (0, "") if transfer.was_stopped else error.args
        return 0, ""

    async def _failure(self, transfer: Transfer, request: Request, code: int, message: str) -> Failure | None:
        curl, is_https, proxy = transfer.curl, request.url.startswith("https:"), proxy_for(request)
        if code == pycurl.E_RECV_ERROR and "eof" in message.lower() and transfer.ends_with_connection:
            return None  # the server left out TLS's close_notify, which browsers accept
        if proxy and not transfer.status and code not in (pycurl.E_OPERATION_TIMEDOUT, pycurl.E_SSL_CACERT_BADFILE):
            has_no_tunnel = not proxy.startswith("socks") and curl.getinfo(pycurl.HTTP_CONNECTCODE) != 200
            if code in _PROXY_ERRORS or has_no_tunnel:
                return errors.PROXY_FAILED
        may_be_tls = code in _TLS_ERRORS or code in errors.CONNECTION_LOST or code in errors.HTTP2_ERRORS
        if is_https and may_be_tls and not transfer.status:
            second = self.new_transfer()
            inspection = Inspection(second.curl)
            await self._perform(second, request, verifies=False)
            if code == pycurl.E_PEER_FAILED_VERIFICATION:
                from linkaudit.download.chains import Chain  # it imports OpenSSL

                sent = inspection.certificates()
                failure = Chain(sent).failure(urls.hostname_of(request.url), self._authorities.bundle)
                request.meta[tls.SENT_CERTIFICATES_KEY] = failure == tls.UNKNOWN_ISSUER and sent
                return failure
            if inspection.wants_certificate:
                return tls.CLIENT_CERTIFICATE
        os_errno = curl.getinfo(pycurl.OS_ERRNO)
        return errors.failure_from(code, message, os_errno, transfer.timeout, bool(transfer.status))

    def _response(self, transfer: Transfer, request: Request, failure: Failure | None) -> Response:
        meta, flags = request.meta, [STOPPED_FLAG] * transfer.was_stopped
        if transfer.status < 200:  # libcurl reports success for some responses that have no final status
            raise errors.DownloadError(failure or DAMAGED)
        if failure:
            accepts_loss = failure == errors.CUT_OFF and meta.get("download_fail_on_dataloss") is False
            if not (accepts_loss or BODY_LIMIT_KEY in meta):
                raise errors.DownloadError(failure)
            meta[BODY_FAILURE_KEY], flags = failure, ["dataloss"]
        body, stop = b"".join(transfer.chunks), transfer.stop
        response_class = responsetypes.from_args(headers=transfer.headers, url=request.url, body=body)
        response = response_class(request.url, transfer.status, body=body, flags=flags)
        response.headers = transfer.headers
        if stop and stop.fail:
            stop.response = response
            raise stop
        if transfer.was_stopped and not stop and BODY_LIMIT_KEY not in meta:
            raise DownloadCancelledError(f"{request.url} is larger than DOWNLOAD_MAXSIZE")
        return response

    def _abort(self) -> None:
        """Scrapy waits for every download before it closes, which could take a whole timeout."""
        self._is_stopped = True
        for future in self._multi.futures():
            with contextlib.suppress(asyncio.InvalidStateError):
                future.set_exception(IgnoreRequest())

    async def close(self) -> None:
        await self._multi.aclose()
