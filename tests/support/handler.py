"""The download handler of the tests. libcurl doesn't use Python's sockets, so it needs a guard of its own."""

import json
import os
import socket

import pycurl

from linkaudit.core import urls
from linkaudit.download.handler import CurlDownloadHandler
from linkaudit.download.transfer import ADDRESSES_KEY, Transfer

LOOPBACK = "127.0.0.1"
ROUTES = json.loads(os.environ.get("STUB_ROUTES", "{}"))

_closed = socket.socket()  # bound but not listening, so it refuses connections
_closed.bind((LOOPBACK, 0))


class LoopbackTransfer(Transfer):
    def prepare(self, request, proxy, *args):
        super().prepare(request, proxy, *args)
        address, port = request.meta.get(ADDRESSES_KEY, [urls.hostname_of(request.url)])[0], urls.port_of(request.url)
        if "STUB_LOG" in os.environ and not proxy:
            with open(os.environ["STUB_LOG"], "a") as log:  # noqa: PTH123
                print(f"{address}:{port}", file=log)
        self._is_rerouted = address != LOOPBACK and not proxy
        stand_in = ROUTES.get(f"{address}:{port}", _closed.getsockname()[1])
        self.curl.setopt(
            pycurl.CONNECT_TO, [f"::{LOOPBACK}:{stand_in}"] if self._is_rerouted else None
        )  # [] is ignored

    def _open_socket(self, purpose, address):
        if address.addr[0] != LOOPBACK:
            return pycurl.SOCKET_BAD
        return socket.socket(address.family) if self._is_rerouted else super()._open_socket(purpose, address)


class LoopbackHandler(CurlDownloadHandler):
    def new_transfer(self):
        return LoopbackTransfer()
