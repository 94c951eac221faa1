"""One libcurl handle, which makes one request at a time."""

import re
import socket
import time
from typing import Any

import pycurl
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers
from twisted.python.failure import Failure as HandlerFailure

from linkaudit.core import urls
from linkaudit.core.secrets import URL_WITH_TOKEN_KEY
from linkaudit.core.urls.addresses import parse_address

# In request.meta:
ADDRESSES_KEY = "linkaudit_addresses"  # the only IP addresses that may be contacted
BODY_LIMIT_KEY = "linkaudit_body_limit"  # a function from a status, a type and a size to the bytes to download

_ABORT = -1  # from a callback
_SUPPRESS_CONNECT_HEADERS = 265  # libcurl's option, which pycurl has no name for
_NO_BODY = (204, 304)
_STATUS_LINE = re.compile(rb"HTTP/[\d.]+\s+(\d{3})", re.I)


class Transfer:
    def __init__(self) -> None:
        self.curl = curl = pycurl.Curl()
        self.has_authorities = False
        # A DNS cache of its own, with one entry: libcurl goes through all of a cache for each request.
        self._unpin: list[str] = []
        share = pycurl.CurlShare()
        share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_DNS)
        curl.setopt(pycurl.SHARE, share)
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.PATH_AS_IS, True)
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.NOPROXY, "")  # or libcurl would read the environment as well
        curl.setopt(_SUPPRESS_CONNECT_HEADERS, True)
        curl.setopt(pycurl.BUFFERSIZE, 256 * 1024)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        curl.setopt(pycurl.HEADERFUNCTION, self._on_header)
        curl.setopt(pycurl.WRITEFUNCTION, self._on_data)

    def prepare(self, request: Request, proxy: str | None, crawler: Crawler) -> None:
        self._request, self._crawler = request, crawler
        self._started = time.monotonic()
        self._addresses = None if proxy else request.meta.get(ADDRESSES_KEY)
        self._has_all_headers = False
        self._room = 0
        self.timeout: float = request.meta.get("download_timeout", 180)
        self.status = 0
        self.headers = Headers()
        self.chunks: list[bytes] = []
        self.was_stopped = False
        self.stop: StopDownload | None = None  # from a handler of a signal
        self.bug: Exception | None = None

        curl, url = self.curl, request.meta.get(URL_WITH_TOKEN_KEY) or request.url
        fields = dict.items(request.headers)
        lines = [name + (b": " + value if value else b";") for name, values in fields for value in values]
        if any(b"\n" in line or b"\r" in line for line in lines):
            raise ValueError("a request header holds a line break")
        curl.setopt(pycurl.URL, url.encode())
        curl.setopt(pycurl.HTTPHEADER, [*lines, b"Expect:"] if request.body else lines or [b"Accept: */*"])
        curl.setopt(pycurl.TIMEOUT_MS, max(round(self.timeout * 1000), 1))
        curl.setopt(pycurl.PROXY, proxy or "")
        curl.setopt(pycurl.NOBODY, request.method == "HEAD")
        if request.body or request.method not in ("GET", "HEAD"):
            curl.setopt(pycurl.POSTFIELDS, request.body)
            curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        if (addresses := request.meta.get(ADDRESSES_KEY)) and urls.hostname_of(url) not in addresses:
            listed = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
            host = f"{urls.hostname_of(url)}:{urls.port_of(url)}"
            curl.setopt(pycurl.RESOLVE, [*self._unpin, f"{host}:{listed}"])
            self._unpin = [f"-{host}"]

    def _open_socket(self, _: int, address: Any) -> Any:
        """RESOLVE has pinned the addresses. This holds even if libcurl reads the host's name in another way."""
        if self._addresses and parse_address(address.addr[0]) not in map(parse_address, self._addresses):
            return pycurl.SOCKET_BAD
        try:
            return socket.socket(address.family, address.socktype, address.protocol)
        except OSError:
            return pycurl.SOCKET_BAD

    def _on_header(self, line: bytes) -> int | None:
        name, colon, value = line.partition(b":")
        if self._has_all_headers:  # a trailer
            return None
        if match := _STATUS_LINE.match(line):
            self.status = int(match[1])
            self.headers.clear()
        elif colon:
            dict.setdefault(self.headers, name.strip().title(), []).append(value.strip())  # in Scrapy's normal form
        elif not line.strip() and self.status >= 200:
            self._has_all_headers = True
            length = dict.get(self.headers, b"Content-Length", [b""])[-1]
            size = int(length) if length.isdigit() and len(length) < 19 else None
            try:
                self._room = self._bytes_to_download(size)
            except Exception as error:  # pycurl would print it, and report a failed write
                self.bug = error
            has_body = self._request.method != "HEAD" and self.status not in _NO_BODY
            if has_body and (1 if size is None else size) > self._room:
                return self._stop()
        return None

    def _bytes_to_download(self, size: int | None) -> int:
        meta = self._request.meta
        meta["download_latency"] = time.monotonic() - self._started
        if not self._send(signals.headers_received, headers=self.headers, body_length=size):
            return 0
        if body_limit := meta.get(BODY_LIMIT_KEY):
            content_type = dict.get(self.headers, b"Content-Type", [b""])[-1].decode("latin-1")
            return int(body_limit(self.status, content_type, size))
        return meta.get("download_maxsize") or self._crawler.settings.getint("DOWNLOAD_MAXSIZE") or 1 << 62

    def _on_data(self, data: bytes) -> int | None:
        self.chunks.append(data)
        self._room -= len(data)
        return None if self._room >= 0 and self._send(signals.bytes_received, data=data) else self._stop()

    def _send(self, signal: object, **arguments: object) -> bool:
        """False if a handler of the signal stops the download."""
        manager, spider = self._crawler.signals, self._crawler.spider
        for _, result in manager.send_catch_log(signal, request=self._request, spider=spider, **arguments):
            if isinstance(result, HandlerFailure) and isinstance(result.value, StopDownload):
                self.stop = result.value
                return False
        return True

    def _stop(self) -> int:
        self.was_stopped = True
        return _ABORT

    @property
    def ends_with_connection(self) -> bool:
        """True for a response whose end is marked only by the server closing the connection."""
        is_http1 = self.curl.getinfo(pycurl.INFO_HTTP_VERSION) < pycurl.CURL_HTTP_VERSION_2_0
        has_framing = self.headers.keys() & {b"Content-Length", b"Transfer-Encoding"}
        return self._has_all_headers and is_http1 and not has_framing
