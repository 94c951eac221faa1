"""Which of the user's secrets go with a request."""

from __future__ import annotations

import base64
import re

from linkaudit.core import urls
from linkaudit.core.model import Document
from linkaudit.core.scope import is_twin
from linkaudit.options.model import Options
from linkaudit.options.start import Start
from linkaudit.options.values import header_pair

_USERINFO = re.compile(r"//([^/?#\s]+)@")


def basic_authorization(login: str) -> str:
    return "Basic " + base64.b64encode(login.encode()).decode()


class Credentials:
    def __init__(self, options: Options, start: Start) -> None:
        self._home = start.home
        self._logins = start.logins
        self._site_headers = dict(map(header_pair, options.header))
        self._rules = [(rule, dict(map(header_pair, rule.header))) for rule in options.rule if rule.header]

    def __bool__(self) -> bool:
        return bool(self._logins or self._site_headers or self._rules)

    def headers_for(self, url: str) -> dict[str, str]:
        """Secrets go to an origin that the user typed, whatever the site turns out to be."""
        headers = {}
        for typed, login in self._logins.items():
            if is_twin(url, typed):
                headers["Authorization"] = basic_authorization(login)
        is_home_origin = is_twin(url, self._home)
        if is_home_origin:
            headers |= self._site_headers
        for rule, rule_headers in self._rules:
            if rule.matches(url) and (is_home_origin or rule.names_host_of(url)):
                headers |= rule_headers
        return headers

    def without_login(self, text: str) -> str:
        """A site may write the user's own `user:password@` into its links."""

        def scrub(userinfo: re.Match[str]) -> str:
            return "//" if urls.login_in(userinfo[1]) in self._logins.values() else userinfo[0]

        return _USERINFO.sub(scrub, text) if self._logins else text

    def scrub(self, document: Document) -> None:
        if not self._logins:
            return
        clean = self.without_login
        document.links = [
            (clean(href), kind, element, line, clean(text)) for href, kind, element, line, text in document.links
        ]
        document.base = document.base and clean(document.base)
        document.markdown = document.markdown and clean(document.markdown)
        if look := document.look:
            look.canonical, look.refresh = (
                look.canonical and clean(look.canonical),
                look.refresh and clean(look.refresh),
            )
