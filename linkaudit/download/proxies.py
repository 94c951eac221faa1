"""The proxy that the environment names for a URL."""

import contextlib
from functools import cache, lru_cache
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

from scrapy import Request

from linkaudit.core import urls


def proxy_for(request: Request) -> str | None:
    """As in Scrapy, `meta["proxy"]` comes first. libcurl takes a proxy with no scheme to be http."""
    if "proxy" in request.meta:
        return request.meta["proxy"] or None
    return _from_environment(urls.origin_of(request.url))


def sends_name(request: Request) -> bool:
    """True if a proxy looks the host up. For socks4 and socks5 libcurl would, and its answer is not vetted."""
    proxy = proxy_for(request)
    return proxy is not None and not proxy.lower().startswith(("socks:", "socks4:", "socks5:"))


_proxies = cache(getproxies)  # it reads every variable of the environment


@lru_cache(maxsize=1024)
def _from_environment(origin: str) -> str | None:
    proxies, hostname = _proxies(), urls.hostname_of(origin)
    proxy = proxies.get(origin.partition(":")[0]) or proxies.get("all")
    if proxy is None or proxy_bypass(urls.host_of(origin)):
        return None
    for entry in proxies.get("no", "").replace(",", " ").split():  # urllib knows no address ranges
        with contextlib.suppress(ValueError):
            if ip_address(hostname) in ip_network(entry, strict=False):
                return None
    return proxy
