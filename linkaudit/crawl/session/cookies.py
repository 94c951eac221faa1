"""An audit's cookies: those that belong to the login, and all others."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from linkaudit.core import urls
from linkaudit.core.urls.addresses import is_loopback
from linkaudit.crawl.part import CrawlPart
from linkaudit.store.table import loads

_MAX_HEADER_BYTES = 6000  # servers commonly refuse a header of 8 KiB
_MIN_BYTES_BESIDE_LOGIN = 1000
_VALID_ATTRIBUTE = re.compile(
    rb"\s*(?:path\s*=\s*/|domain\s*=\s*\S|max-age\s*=\s*-?\d+\s*$|expires\s*=|secure\b)", re.I
)
PUBLIC_JAR, LOGIN_JAR = "cookies", "login_cookies"


@cache
def _suffix_list() -> Any:
    from tldextract import TLDExtract  # slow to import, and many cookies name no domain

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)  # never downloaded


class _Rfc6265Policy(DefaultCookiePolicy):
    """The standard library's default follows the older Netscape rules."""

    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)

    def set_ok_domain(self, cookie: Cookie, request: Any) -> bool:
        domain, host = cookie.domain.lstrip("."), urls.hostname_of(f"{request.full_url}/")
        if not cookie.domain_specified:
            return True
        if "." in domain and _suffix_list()(domain).domain and not host[-1].isdigit():
            return f".{host}".endswith(f".{domain}")
        # An address or a public suffix may name only itself, and the cookie is then host-only.
        cookie.domain, cookie.domain_specified = host if "." in host else f"{host}.local", False  # the jar's spelling
        return domain == host

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        return not cookie.secure or request.type == "https" or is_loopback(urls.hostname_of(f"{request.full_url}/"))


class _Jar(CookieJar):
    def extract_cookies(self, response: Response, request: Request) -> None:
        """Browsers ignore an attribute that is not valid. The standard library would lose the whole cookie."""
        split = (header.split(b";") for header in response.headers.getlist(b"Set-Cookie"))
        headers = [b";".join([pair, *filter(_VALID_ATTRIBUTE.match, attributes)]) for pair, *attributes in split]
        super().extract_cookies(Response(response.url, headers={"Set-Cookie": headers}), request)


def new_jars() -> defaultdict[object, CookieJar]:
    return defaultdict(lambda: _Jar(_Rfc6265Policy()))


def cookie_header(jar: CookieJar, request: Request, given: bytes, login: Iterable[Cookie]) -> bytes:
    """The jar's cookies for the request, and the `given` ones in place of any with the same names.

    If they are too large, some are left out, but none that has the name of one in `login`.
    """
    request.headers.pop(b"Cookie", None)
    if len(jar):
        jar.add_cookie_header(request)
    fixed = _pairs(given)
    names, kept = set(map(_name, fixed)), {cookie.name.encode() for cookie in login}
    pairs = [pair for pair in _pairs(request.headers.get(b"Cookie")) if _name(pair) not in names]
    # Each link to a login may leave a nonce behind, where a visitor would collect one or two.
    others = [pair for pair in pairs if _name(pair) not in kept]
    while len(b"; ".join(pairs)) > _MAX_HEADER_BYTES and len(b"; ".join(others)) > _MIN_BYTES_BESIDE_LOGIN:
        others.remove(longest := max(others, key=len))
        pairs.remove(longest)
    return b"; ".join([*pairs, *fixed])


def cookies_set_by(response: Response) -> list[tuple[str, str]]:
    """Names and values."""
    pairs = (one.decode("latin-1").partition(";")[0].partition("=") for one in response.headers.getlist(b"Set-Cookie"))
    return [(name.strip(), value) for name, _, value in pairs]


def sets_new_cookie(response: Response) -> bool:
    """As applications do to show a message on the next page."""
    sent = set(map(_name, _pairs(response.request.headers.get(b"Cookie") if response.request else None)))
    cookies = cookies_set_by(response)
    return any(name.encode("latin-1") not in sent and value not in ("", '""', "deleted") for name, value in cookies)


def _pairs(header: bytes | None) -> list[bytes]:
    return [pair.strip() for pair in (header or b"").split(b";") if pair.strip()]


def _name(pair: bytes) -> bytes:
    return pair.partition(b"=")[0]


def _copy(source: CookieJar, destination: CookieJar) -> None:
    destination.clear()
    for cookie in source:
        destination.set_cookie(cookie)


class Cookies(CrawlPart):
    """A cookie that was set in answer to the login is a secret: it has its own jar, and is stored encrypted."""

    def _set_up(self) -> None:
        self._save_at = 0.0
        self.has_changed = self._is_logging_in = False
        self.jars, self.new_visitors = new_jars(), new_jars()
        for name in (PUBLIC_JAR, LOGIN_JAR):
            for attributes in loads(self._saved(name) or "[]"):
                self.jars[name].set_cookie(Cookie(**attributes, rest={}))
        self._add_file_cookies()

    def _add_file_cookies(self) -> None:
        for url, header in self.credentials.file_cookies:
            self.jars[LOGIN_JAR].extract_cookies(Response(url, headers={"Set-Cookie": header}), Request(url))
        if self.credentials.file_cookies:
            self.remember_login()

    def begin_login(self) -> None:
        self.jars[LOGIN_JAR].clear()
        self._add_file_cookies()
        self._is_logging_in = True

    def of_login(self) -> CookieJar:
        return (self.jars if self._is_logging_in else self.new_visitors)[LOGIN_JAR]

    def remember_login(self) -> None:
        self._is_logging_in = False
        _copy(self.jars[LOGIN_JAR], self.new_visitors[LOGIN_JAR])

    def reset(self) -> None:
        """Keep only what a new visitor has."""
        for name in (PUBLIC_JAR, LOGIN_JAR):
            _copy(self.new_visitors[name], self.jars[name])
        self.has_changed = True

    def save(self, is_last: bool = False) -> None:
        """A large jar is saved less often, so that saving takes at most 2% of the time."""
        started = time.monotonic()
        if not self.has_changed or (started < self._save_at and not is_last):
            return
        for name in self.jars.keys() & {PUBLIC_JAR, LOGIN_JAR}:
            cookies = [{key: value for key, value in vars(one).items() if key != "_rest"} for one in self.jars[name]]
            if name == PUBLIC_JAR:
                self.store.state.set(PUBLIC_JAR, json.dumps(cookies))
            elif cipher := self._cipher():
                self.store.state.set(LOGIN_JAR, cipher.encrypt(json.dumps(cookies).encode()).decode())
        self.has_changed, self._save_at = False, started + 50 * (time.monotonic() - started)

    def _cipher(self) -> Any:
        from cryptography.fernet import Fernet

        key = self.credentials.key(self.context.record.options["salt"])
        return key and Fernet(key)

    def _saved(self, name: str) -> str | None:
        """None also if it was encrypted with other credentials."""
        if not (text := self.store.state.get(name)) or name == PUBLIC_JAR:
            return text
        from cryptography.fernet import InvalidToken

        try:
            return cipher.decrypt(text).decode() if (cipher := self._cipher()) else None
        except InvalidToken:
            return None
