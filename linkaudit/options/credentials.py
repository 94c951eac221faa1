"""The user's secrets, from options and a cookies.txt, and which of them go with a request."""

import base64
import hashlib
import json
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.models import Document
from linkaudit.core.secrets import LONG, REDACTED, Secrets, looks_random
from linkaudit.core.text import text_of
from linkaudit.core.urls.patterns import PARAMETERS, parts_of
from linkaudit.core.urls.site import is_same_site_origin
from linkaudit.options.model import Options
from linkaudit.options.start import Start

# Editors and terminals may have turned its tabs into spaces.
_LINE = re.compile(r"(\S+)\s+(TRUE|FALSE)\s+(/.*?)\s+(TRUE|FALSE)(?:\t\t|\s+(-?[\d.]+)\s+)(\S+)\s*(.*)", re.I)
# As it is written in a URL, or percent-encoded in the query of another.
_USERINFO = re.compile(r"(?:(?<=[/\\])|(?<=http:)|(?<=https:))([^/\\?#]+)@|(?<=%2f%2f)((?:(?!%2f)[^/?#&])+)%40", re.I)


class FileCookie(NamedTuple):
    url: str  # of a response that could have set it
    set_cookie: str


def read_cookie_file(name: str, home: str) -> list[FileCookie]:
    """Only the site's own cookies are kept: a browser's export holds the logins of every site."""
    with using(name):
        text = text_of(Path(name).read_bytes())
    site, cookies, has_expired = urls.hostname_of(home).removeprefix("www."), [], False
    for number, line in enumerate((line.strip().removeprefix("#HttpOnly_") for line in text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        domain = re.sub(r"^\.|:\d+$", "", line.split()[0].lower())  # wget adds the port
        is_near = domain.removeprefix("www.") == site or site.endswith(f".{domain}")
        fields = _LINE.fullmatch(line)
        if fields is None and (is_near or "\t" not in line):  # the line may hold a secret, so it is not shown
            raise UsageError(f"{name}:{number} is not a cookie in the Netscape format that curl -c writes")
        if fields is None or not is_near:
            continue
        for_subdomains, path, secure, expires, key, value = fields[2].upper() == "TRUE", *fields.groups()[2:]
        if domain.removeprefix("www.") != site and not for_subdomains:
            continue
        if 0 < float(expires or 0) < time.time():
            has_expired = True
            continue
        attributes = [f"Path={path}", *[f"Domain={domain}"] * (for_subdomains and "." in domain)]
        attributes += ["Secure"] * (secure.upper() == "TRUE")
        cookies.append(FileCookie(f"https://{domain}/", "; ".join([f"{key}={value}", *attributes])))
    if not cookies:
        problem = "only expired cookies" if has_expired else "no cookie"
        raise UsageError(f"{name} has {problem} for {site}; log in, and export the cookies again")
    return cookies


@lru_cache(maxsize=4)
def _scrypt(secret: str, salt: str) -> bytes:
    return hashlib.scrypt(secret.encode(), salt=salt.encode(), n=2**14, r=8, p=1)


def basic_authorization(login: str) -> str:
    return "Basic " + base64.b64encode(login.encode()).decode()


class Credentials:
    def __init__(self, options: Options, start: Start) -> None:
        self._home = start.home
        self.file_cookies = read_cookie_file(options.cookies, start.home) if options.cookies else []
        self.form_values = options.login.values() if options.login else {}
        self.form_url = (options.login and urls.resolve(options.login.url, start.home)) or ""
        if options.login and (
            start.folder or not self.form_url.startswith(urls.WEB) or not self.is_site(self.form_url)
        ):
            raise UsageError("login: url must be a page of the site that is audited, and https if the site is")
        # Also set when a spider's own request gets a cookie from the site.
        self.has_session = bool(self.file_cookies or self.form_values)
        self._logins = start.logins
        self._site_headers = {header.name: header.value() for header in options.header}
        self._rules = [(rule, {one.name: one.value() for one in rule.header}) for rule in options.rule if rule.header]
        self.secrets = Secrets()
        self.urls_with_tokens: dict[str, str] = {}  # the hops of the start URL, by their redacted URLs
        for name, value in self._given_values():
            self.secrets.add(name, value, is_secret=True, is_given=True)

    def _given_values(self) -> Iterator[tuple[str, str]]:
        """Each cookie, and each header that holds a key, with its name."""
        pairs = [cookie.set_cookie.partition(";")[0] for cookie in self.file_cookies]
        for headers in (self._site_headers, *(headers for _, headers in self._rules)):
            for name, value in headers.items():
                pairs += value.split(";") if name.lower() == "cookie" else [f"{name}={value.rpartition(' ')[2]}"]
        return ((name, value) for name, _, value in (pair.partition("=") for pair in pairs))

    def __bool__(self) -> bool:
        return bool(self.has_session or self._logins or self._site_headers or self._rules)

    def headers_for(self, url: str) -> dict[str, str]:
        """Secrets are sent only to origins that the user gave, even if the start URL redirects to another."""
        headers = {}
        for typed, login in self._logins.items():
            if is_same_site_origin(url, typed):
                headers["Authorization"] = basic_authorization(login)
        is_home_origin = self.is_site(url)
        if is_home_origin:
            headers |= self._site_headers
        for rule, rule_headers in self._rules:
            if rule.sends_headers_to(url, is_home_origin):
                headers |= rule_headers
        return headers

    def apply_to(self, url: str) -> bool:
        return bool(self) and (bool(self.headers_for(url)) or (self.has_session and self.is_site(url)))

    def is_site(self, url: str) -> bool:
        return is_same_site_origin(url, self._home)

    def names(self) -> list[str]:
        """The names of the headers, without their values."""
        names = {name.title() for name in self._site_headers}
        names |= {f"{name.title()} for {rule.pattern.pattern}" for rule, headers in self._rules for name in headers}
        others = {"Authorization": self._logins, "cookies": self.file_cookies, "login": self.form_values}
        return sorted(names | {name for name, given in others.items() if given})

    def fingerprint(self, salt: str) -> str | None:
        """Tells whether two audits had the same credentials. scrypt makes guessing a password from it slow."""
        return self._keys(salt)[:16].hex() if self else None

    def key(self, salt: str) -> bytes | None:
        """For Fernet, to encrypt the cookies of the login."""
        return base64.urlsafe_b64encode(self._keys(salt)[32:]) if self.names() else None

    def _keys(self, salt: str) -> bytes:
        rules = [headers for _, headers in self._rules]
        values = (self._logins, self._site_headers, rules, self.file_cookies, self.form_values)
        return _scrypt(json.dumps(values, sort_keys=True), salt)

    def without_secrets(self, text: str) -> str:
        """A site may write the user's own `user:password@` or cookies into its links."""

        def scrub(userinfo: re.Match[str]) -> str:
            return "" if urls.login_in(userinfo[1] or unquote(userinfo[2])) in self._logins.values() else userinfo[0]

        return self.secrets.redacted(_USERINFO.sub(scrub, text) if self._logins else text)

    def without_own_token(self, url: str) -> str:
        """For a hop of the start URL. A long random value in its query is sent, but neither stored nor printed."""
        for part in parts_of(url) if self.apply_to(url) else ():
            name = (part.name or "id").lower()
            is_id = name.endswith("id") or name in PARAMETERS["naming"] | PARAMETERS["session"]
            if not is_id and len(part.value) >= LONG and looks_random(part.value):
                self.secrets.add(name="token", value=part.value, is_secret=True, is_given=True)
        if REDACTED in (redacted := self.without_secrets(url)):
            self.urls_with_tokens[urls.without_fragment(redacted)] = urls.without_fragment(url)
        return redacted

    def without_session_id(self, start: Start) -> Start:
        """The user may have copied the start URL from the browser, along with the cookie or a token."""
        url = start.url and self.without_own_token(start.url)
        return replace(start, url=url, home=url) if url else start

    def scrub(self, document: Document) -> None:
        if not (self._logins or self.secrets):
            return
        clean = self.without_secrets
        if clean(whole := " ".join(f"{link.href} {link.text}" for link in document.links)) != whole:
            document.links = [link._replace(href=clean(link.href), text=clean(link.text)) for link in document.links]
        document.base = document.base and clean(document.base)
        document.markdown = document.markdown and clean(document.markdown)
        document.anchors = document.anchors and list(map(clean, document.anchors))
        if page := document.features:
            vars(page).update({name: clean(value) for name, value in vars(page).items() if isinstance(value, str)})
            page.link_contexts = {key: list(map(clean, words)) for key, words in page.link_contexts.items()}
