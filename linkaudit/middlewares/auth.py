"""The headers of a request: who we are, cookies, and the user's secrets. Worked out anew for every hop."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from linkaudit.core import urls
from linkaudit.core.models import Need
from linkaudit.core.options.credentials import basic_authorization
from linkaudit.core.site import FOLDER_ORIGIN
from linkaudit.crawl.components import Component
from linkaudit.crawl.cookies import cookie_header
from linkaudit.crawl.job import META_KEY, Fetch


class IdentityMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        common = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS") | {"User-Agent": self.audit.options.user_agent}
        self._common = list(Headers(common).items())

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
        secrets, jars = self._secrets(fetch), self.audit.cookies.jars
        if jars or secrets:
            given = Headers(secrets)
            cookies = cookie_header(jars[bool(secrets)], request, given.get(b"Cookie") or b"")
            headers.update(given)
            if cookies:
                headers[b"Cookie"] = cookies

    def _secrets(self, fetch: Fetch) -> dict[str, str]:
        credentials = self.audit.session.credentials
        return credentials.headers_for(fetch.url) if credentials and not fetch.anonymous else {}

    def process_response(self, request: Request, response: Response) -> Response:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch and fetch.result.sets_cookie:
            self.audit.cookies.extract(response, request, bool(self._secrets(fetch)))
        return response
