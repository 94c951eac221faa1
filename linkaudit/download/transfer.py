"""One libcurl handle, which makes one request at a time."""

import re
import socket
from collections.abc import Callable
from typing import Any

import pycurl
from scrapy import Request
from scrapy.http import Headers

from linkaudit.core import urls
from linkaudit.core.secrets import URL_WITH_TOKEN_KEY
from linkaudit.core.urls.addresses import parse_address

ADDRESSES_KEY = "linkaudit_addresses"  # in request.meta: the only IP addresses that may be contacted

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

    def prepare(
        self,
        request: Request,
        proxy: str | None,
        timeout: float,
        on_headers: Callable[[int, Headers, int | None], int],
        on_data: Callable[[bytes], bool],
    ) -> None:
        """`on_headers` returns how many bytes of the body to download, and `on_data` whether to go on."""
        self._on_headers, self._on_chunk = on_headers, on_data
        self._is_head = request.method == "HEAD"
        self._addresses = None if proxy else request.meta.get(ADDRESSES_KEY)
        self._fields: dict[bytes, list[bytes]] = {}
        self._room = 0
        self.status = 0
        self.headers: Headers | None = None  # until they are complete
        self.chunks: list[bytes] = []
        self.was_stopped = False
        self.bug: Exception | None = None

        curl, url = self.curl, request.meta.get(URL_WITH_TOKEN_KEY) or request.url
        lines = [
            name + (b": " + value if value else b";")
            for name, values in dict.items(request.headers)
            for value in values
        ]
        if any(b"\n" in line or b"\r" in line for line in lines):
            raise ValueError("a request header holds a line break")
        curl.setopt(pycurl.URL, url.encode())
        curl.setopt(pycurl.HTTPHEADER, [*lines, b"Expect:"] if request.body else lines or [b"Accept: */*"])
        curl.setopt(pycurl.TIMEOUT_MS, max(round(timeout * 1000), 1))
        curl.setopt(pycurl.PROXY, proxy or "")
        curl.setopt(pycurl.NOBODY, self._is_head)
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
        if self.headers is not None:  # a trailer
            return None
        if match := _STATUS_LINE.match(line):
            self.status, self._fields = int(match[1]), {}
        elif colon:
            self._fields.setdefault(name.strip().title(), []).append(value.strip())
        elif not line.strip() and self.status >= 200:
            length = self._fields.get(b"Content-Length", [b""])[-1]
            size = int(length) if length.isdigit() and len(length) < 19 else None
            self._room = self._guarded(self._on_headers, self.status, self.finish_headers(), size)
            if (1 if size is None else size) > self._room and not (self._is_head or self.status in _NO_BODY):
                return self._stop()
        return None

    def finish_headers(self) -> Headers:
        self.headers = Headers()
        dict.update(self.headers, self._fields)  # they are in Scrapy's normal form already
        return self.headers

    def _on_data(self, data: bytes) -> int | None:
        self.chunks.append(data)
        self._room -= len(data)
        return None if self._room >= 0 and self._guarded(self._on_chunk, data) else self._stop()

    def _guarded(self, callback: Callable[..., int], *arguments: object) -> int:
        """pycurl would print an exception and report a failed write."""
        try:
            return callback(*arguments)
        except Exception as error:
            self.bug = error
            return 0

    def _stop(self) -> int:
        self.was_stopped = True
        return _ABORT

    @property
    def ends_with_connection(self) -> bool:
        """True for a response whose end is marked only by the server closing the connection."""
        is_http1 = self.curl.getinfo(pycurl.INFO_HTTP_VERSION) < pycurl.CURL_HTTP_VERSION_2_0
        has_framing = self._fields.keys() & {b"Content-Length", b"Transfer-Encoding"}
        return self.headers is not None and is_http1 and not has_framing
