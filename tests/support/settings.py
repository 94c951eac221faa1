"""Scrapy settings for every crawl in the tests: short waits, and no way off this machine.

STUB_NAMES maps a host name to its addresses, or to "AGAIN" for a resolver that gives no answer. Any other name
doesn't exist. STUB_ROUTES maps "address:port" to the loopback port that stands in for it. A connection to anything
else that isn't loopback is refused unsent. Each attempt is written to STUB_LOG.
"""

import errno
import json
import os
import socket

from linkaudit.settings import *  # noqa: F403

LINKAUDIT_BACKOFF = float(os.environ.get("STUB_BACKOFF", "0.05"))

_names = json.loads(os.environ.get("STUB_NAMES", "{}"))
_routes = json.loads(os.environ.get("STUB_ROUTES", "{}"))
_getaddrinfo, _connect_ex = socket.getaddrinfo, socket.socket.connect_ex


def _look_up(host, port, *args, **kwargs):
    addresses = [host] if host == "127.0.0.1" else _names.get(host, _names.get("*"))
    if addresses in (None, "AGAIN"):
        raise socket.gaierror(socket.EAI_AGAIN if addresses else socket.EAI_NONAME, "stub")
    return [entry for address in addresses for entry in _getaddrinfo(address, port, *args, **kwargs)]


def _connect(self, address):
    place = f"{address[0]}:{address[1]}"
    if "STUB_LOG" in os.environ:
        with open(os.environ["STUB_LOG"], "a") as log:  # noqa: PTH123
            print(place, file=log)
    if place in _routes:
        return _connect_ex(self, ("127.0.0.1", _routes[place]))
    return _connect_ex(self, address) if address[0] == "127.0.0.1" else errno.ECONNREFUSED


socket.getaddrinfo = _look_up
socket.socket.connect_ex = _connect
