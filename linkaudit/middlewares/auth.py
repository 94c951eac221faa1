"""The user's headers and cookies. They are chosen for each request, so none follows a redirect to another host."""

from collections.abc import Iterator
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkaudit.core import urls
from linkaudit.core.flags import Need
from linkaudit.core.secrets import URL_WITH_TOKEN_KEY
from linkaudit.crawl.components import AuditComponent, crawl_of
from linkaudit.crawl.job import JOB_KEY, OTHER_COOKIES_KEY, Job
from linkaudit.crawl.session.cookies import LOGIN_JAR, PUBLIC_JAR, cookie_header, cookies_set_by, new_jars
from linkaudit.options.credentials import basic_authorization

_ADDED_HEADERS_KEY = "linkaudit_added_headers"
_COOKIE_HEADERS_KEY = "linkaudit_cookie_headers"  # the one that the request came with, and the one that was sent


class CredentialsMiddleware(AuditComponent):
    def process_request(self, request: Request) -> None:
        job: Job | None = request.meta.get(JOB_KEY)
        for name in request.meta.pop(_ADDED_HEADERS_KEY, ()):
            request.headers.pop(name, None)
        request.meta[URL_WITH_TOKEN_KEY] = self.context.credentials.urls_with_tokens.get(request.url)
        headers = {}
        if job and "@" in job.url and (own := urls.split_userinfo(job.url))[1] and own[0] == request.url:
            headers["Authorization"] = basic_authorization(own[1] or "")
        if self.context.credentials and not (job and job.anonymous) and request.url.startswith(urls.WEB):
            headers |= self.context.credentials.headers_for(request.url)
        if headers:
            request.headers.update(headers)
            request.meta[_ADDED_HEADERS_KEY] = list(headers)


class CookiesMiddleware:
    """For every spider. Scrapy's own sends host-only cookies to subdomains, and downloads the public suffix list."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._crawl = crawl_of(crawler)
        self._jars = self._crawl.cookies.jars if self._crawl else new_jars()
        self._new_visitors = self._crawl.cookies.new_visitors if self._crawl else new_jars()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _jar_name(self, request: Request) -> object:
        job: Job | None = request.meta.get(JOB_KEY)
        credentials = self._crawl.context.credentials if self._crawl else None
        if credentials is None or "cookiejar" in request.meta:
            return request.meta.get("cookiejar")
        has_login = credentials.apply_to(request.url) and not job.anonymous if job else credentials.is_site(request.url)
        return LOGIN_JAR if has_login else PUBLIC_JAR

    def process_request(self, request: Request) -> None:
        has_cookies = self._jars or request.cookies
        if not has_cookies or request.meta.get("dont_merge_cookies") or not request.url.startswith(urls.WEB):
            return
        name = self._jar_name(request)
        if request.cookies:
            self._extract(request, Response(request.url, headers={"Set-Cookie": _as_set_cookie(request)}))
        given = request.headers.get(b"Cookie") or b""
        given_before, sent_before = request.meta.get(_COOKIE_HEADERS_KEY, (b"", b""))
        given = given_before if given and given == sent_before else given
        login = self._crawl.cookies.of_login() if self._crawl and name == LOGIN_JAR else ()
        header = least = cookie_header(self._new_visitors[name], request, given, login)
        if not _is_new_visitor(request):
            header = cookie_header(self._jars[name], request, given, login)
        request.headers.pop(b"Cookie", None)
        if header:
            request.headers[b"Cookie"] = header
        request.meta[OTHER_COOKIES_KEY] = header != least
        request.meta[_COOKIE_HEADERS_KEY] = (given, header)

    def process_response(self, request: Request, response: Response) -> Response:
        is_ignored = request.meta.get("dont_merge_cookies") or _is_new_visitor(request)
        if b"Set-Cookie" in response.headers and not is_ignored:
            self._extract(request, response)
        return response

    def _extract(self, request: Request, response: Response) -> None:
        name = self._jar_name(request)
        self._jars[name].extract_cookies(response, request)
        if self._crawl:
            self._crawl.cookies.has_changed = True
            if name == LOGIN_JAR or request.url in self._crawl.context.site:
                for cookie, value in cookies_set_by(response):
                    self._crawl.context.credentials.secrets.add(cookie, value, is_secret=name == LOGIN_JAR)
            if name == LOGIN_JAR and JOB_KEY not in request.meta:  # a spider has logged in
                self._crawl.context.credentials.has_session = True
                self._crawl.cookies.remember_login()


def _is_new_visitor(request: Request) -> bool:
    return JOB_KEY in request.meta and bool(request.meta[JOB_KEY].need & Need.NEW_VISITOR)


def _as_set_cookie(request: Request) -> Iterator[str]:
    """`Request.cookies` is a mapping of names to values, or a list of cookies with attributes."""
    given = request.cookies
    for cookie in [{"name": name, "value": given[name]} for name in given] if isinstance(given, dict) else given:
        texts = {key: value.decode() if isinstance(value, bytes) else value for key, value in cookie.items()}
        attributes = (f"; {key}={texts[key]}" for key in ("path", "domain", "secure") if texts.get(key))
        yield f"{texts['name']}={texts['value']}{''.join(attributes)}"
