"""An audit's cookies: those that belong to the login, and all others."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from functools import cache
from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from linkaudit.core import urls
from linkaudit.core.addresses import is_loopback
from linkaudit.core.options.credentials import Credentials
from linkaudit.store.encoding import loads
from linkaudit.store.state import State

_MAX_HEADER_BYTES = 6000  # servers commonly refuse a header of 8 KiB
_STATE_NAMES = {False: "cookies", True: "login_cookies"}


@cache
def _suffix_list() -> Any:
    from tldextract import TLDExtract  # slow to import, and most cookies name no parent domain

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)  # never downloaded


class _Rfc6265Policy(DefaultCookiePolicy):
    """The standard library's default follows the older Netscape rules."""

    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def set_ok_domain(self, cookie: Cookie, request: Any) -> bool:
        domain, host = cookie.domain.lstrip("."), urls.hostname_of(f"{request.full_url}/")
        if not cookie.domain_specified or domain == host:
            return True
        return host.endswith(f".{domain}") and not host[-1].isdigit() and bool(_suffix_list()(domain).domain)

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        return not cookie.secure or request.type == "https" or is_loopback(urls.hostname_of(f"{request.full_url}/"))


def new_jar() -> CookieJar:
    return CookieJar(_Rfc6265Policy())


def cookie_header(jar: CookieJar, request: Request, given: bytes = b"") -> bytes:
    """The jar's cookies for the request, and the `given` ones in place of any with the same names."""
    request.headers.pop(b"Cookie", None)
    jar.add_cookie_header(request)
    fixed, pairs = _pairs(given), _pairs(request.headers.get(b"Cookie") or b"")
    names = {pair.partition(b"=")[0] for pair in fixed}
    pairs = [pair for pair in pairs if pair.partition(b"=")[0] not in names]
    # Each link to a login may leave a nonce behind, where a visitor would collect one or two.
    while sum(map(len, pairs)) + 2 * len(pairs) > _MAX_HEADER_BYTES:
        pairs.remove(max(pairs, key=len))
    return b"; ".join([*pairs, *fixed])


def _pairs(header: bytes) -> list[bytes]:
    return [pair.strip() for pair in header.split(b";") if pair.strip()]


class Cookies:
    """A cookie that was set in answer to the login is a secret: it has its own jar, and is stored encrypted."""

    def __init__(self, state: State, credentials: Credentials, salt: str) -> None:
        self._state = state
        self._credentials = credentials
        self._salt = salt
        self._changed: set[bool] = set()
        self._save_at = 0.0
        self.jars: defaultdict[bool, CookieJar] = defaultdict(new_jar)
        for is_secret, name in _STATE_NAMES.items():
            if (text := state.get(name)) and (plain := credentials.decrypt(text, salt) if is_secret else text):
                for attributes in loads(plain):
                    self.jars[is_secret].set_cookie(Cookie(**attributes, rest={}))

    def extract(self, response: Response, request: Request, is_secret: bool) -> None:
        self.jars[is_secret].extract_cookies(response, request)
        self._changed.add(is_secret)

    def save(self, is_last: bool = False) -> None:
        """A large jar is saved less often, so that saving takes at most 2% of the time."""
        started = time.monotonic()
        if not self._changed or (started < self._save_at and not is_last):
            return
        for is_secret in self._changed:
            jar = self.jars[is_secret]
            text = json.dumps([{name: value for name, value in vars(one).items() if name != "_rest"} for one in jar])
            self._state.set(_STATE_NAMES[is_secret], self._credentials.encrypt(text, self._salt) if is_secret else text)
        self._changed.clear()
        self._save_at = started + 50 * (time.monotonic() - started)
