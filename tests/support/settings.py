"""Scrapy settings for every crawl in the tests: short waits, and no way off this machine.

STUB_NAMES maps a host name to its addresses, or to "AGAIN" for a resolver that gives no answer. Any other name
doesn't exist. STUB_ROUTES maps "address:port" to the loopback port that stands in for it. A connection to anything
else that isn't loopback goes to a closed loopback port. Each attempt is written to STUB_LOG.
Mail domains are looked up at the loopback port STUB_DNS. STUB_MISSING names a module that can't be imported.
"""

import json
import os
import socket
import sys

import dns.resolver

from linkaudit.settings import *  # noqa: F403

LINKAUDIT_BACKOFF = float(os.environ.get("STUB_BACKOFF", "0.05"))
DOWNLOAD_HANDLERS = dict.fromkeys(["http", "https"], "support.handler.LoopbackHandler")

if "STUB_MISSING" in os.environ:
    sys.modules[os.environ["STUB_MISSING"]] = None

dns.resolver.default_resolver = dns.resolver.Resolver(configure=False)
dns.resolver.default_resolver.port = int(os.environ.get("STUB_DNS", "1"))
dns.resolver.default_resolver.nameservers = ["127.0.0.1"]

_names = json.loads(os.environ.get("STUB_NAMES", "{}"))
_getaddrinfo = socket.getaddrinfo


def _look_up(host, port, *args, **kwargs):
    addresses = [host] if host == "127.0.0.1" else _names.get(host, _names.get("*"))
    if addresses in (None, "AGAIN"):
        raise socket.gaierror(socket.EAI_AGAIN if addresses else socket.EAI_NONAME, "stub")
    return [entry for address in addresses for entry in _getaddrinfo(address, port, *args, **kwargs)]


socket.getaddrinfo = _look_up
