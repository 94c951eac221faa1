"""The headers of a request: who we are, cookies, and the user's secrets. Worked out anew for every hop."""

from __future__ import annotations

from http.cookiejar import DefaultCookiePolicy

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.http.cookies import CookieJar

from linkaudit.core import urls
from linkaudit.core.model import Need
from linkaudit.core.scope import FOLDER_ORIGIN
from linkaudit.crawl.access import Component
from linkaudit.crawl.fetch import META_KEY, Fetch
from linkaudit.options.credentials import basic_authorization

_COOKIE_BYTES = 6000  # servers commonly refuse a header of 8 KiB


class IdentityMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        common = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS") | {"User-Agent": self.audit.options.user_agent}
        self._common = list(Headers(common).items())
        # A cookie that was set in answer to a secret is a secret, whatever domain it names.
        self._jars: dict[bool, CookieJar] = {}

    def process_request(self, request: Request) -> None:
        fetch: Fetch | None = request.meta.get(META_KEY)
        headers = request.headers
        if fetch and fetch.target.need & Need.EMBED:
            headers.setdefault(b"Accept", b"*/*")  # an image host sends its viewer to whoever prefers HTML
        for name, values in self._common:
            dict.setdefault(headers, name, values.copy())  # they are in normal form already
        if fetch is None:
            return
        url, home = fetch.url, self.audit.site.home
        # As browsers do across sites: the origin alone, and never from https to http.
        if not home.startswith(FOLDER_ORIGIN) and (url.startswith("https:") or home.startswith("http:")):
            headers[b"Referer"] = f"{urls.origin_of(home)}/"
        if "@" in url and (login := urls.split_userinfo(url)[1]):
            headers[b"Authorization"] = basic_authorization(login)
        secrets = self._secrets(fetch)
        if self._jars or secrets:
            cookies = self._cookies(request, bool(secrets))
            headers.update(secrets)
            cookies |= _pairs(headers.get(b"Cookie"))
            if cookies:
                headers[b"Cookie"] = b"; ".join(cookies.values())

    def _secrets(self, fetch: Fetch) -> dict[str, str]:
        return self.audit.session.credentials.headers_for(fetch.url) if self.audit.session.credentials else {}

    def _cookies(self, request: Request, with_secrets: bool) -> dict[bytes, bytes]:
        cookies: dict[bytes, bytes] = {}
        request.headers.pop(b"Cookie", None)  # from an earlier try
        for is_secret, jar in sorted(self._jars.items(), key=lambda entry: entry[0]):
            if with_secrets or not is_secret:
                jar.add_cookie_header(request)
                cookies |= _pairs(request.headers.get(b"Cookie"))
                request.headers.pop(b"Cookie", None)
        # Each link to a login may leave a nonce behind, where a visitor would collect one or two.
        size = sum(len(pair) + 2 for pair in cookies.values())
        while size > _COOKIE_BYTES:
            size -= len(cookies.pop(max(cookies, key=lambda name: len(cookies[name])))) + 2
        return cookies

    def process_response(self, request: Request, response: Response) -> Response:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch and fetch.answer.sets_cookie:
            is_secret = bool(self._secrets(fetch))
            if is_secret not in self._jars:
                self._jars[is_secret] = CookieJar(DefaultCookiePolicy(strict_domain=True))
            self._jars[is_secret].extract_cookies(response, request)
        return response


def _pairs(header: bytes | None) -> dict[bytes, bytes]:
    pairs = (pair.strip() for pair in (header or b"").split(b";"))
    return {pair.partition(b"=")[0]: pair for pair in pairs if pair}
