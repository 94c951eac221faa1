"""`[[ignore]]` tables: problems that the user has set aside."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from linkaudit.core import urls
from linkaudit.core.text import folded
from linkaudit.core.urls.readable import readable
from linkaudit.options.table import Table, key
from linkaudit.options.values import ListOf, compiled_pattern, string

_ADDRESS = re.compile(r"/|[a-z][a-z\d+.-]*:", re.I)
# Not ?, +, ( or a lone | or $, which addresses have too.
_REGEX_SIGN = re.compile(r"\\|\.[*+]|\$$|\[\^|\[\w-\w|\([^()]*\|[^()]*\)")
_LONGEST_REASON = 500


class UrlMatcher(NamedTuple):
    """An address or a regex. Taken as a regex, the address /page would also hide /page-2."""

    text: str
    pattern: re.Pattern[str]
    address: str | None = None  # as a browser resolves it

    @property
    def patterns(self) -> list[re.Pattern[str]]:
        """Whatever it matches has one of these. A regex also matches a URL that is its own text."""
        return [self.pattern] if self.address else [self.pattern, re.compile(re.escape(self.text))]

    def matches(self, url: str, home: str | None) -> bool:
        """`home` is given for the site's own URLs. An address stands for its anchors, and a folder for its contents."""
        if self.address is None:
            return self.text in (url, by_name(url)) or search_url(self.pattern, url, is_own=bool(home))
        url = by_name(url)
        if home and self.text.startswith("/") and url.startswith(urls.WEB):
            url = urls.path_and_query(url)
        if self.address.endswith("/") and not (home and _is_home(self.address, home)):
            return self.pattern.match(url) is not None
        return any(map(self.pattern.fullmatch, (url, urls.without_fragment(url))))


@lru_cache(maxsize=16)  # each entry is tried on the same URL
def by_name(url: str) -> str:
    return unicodedata.normalize("NFC", readable(url))


def _is_home(address: str, home: str) -> bool:
    return (urls.path_of(address) if address.startswith(urls.WEB) else address) in ("/", urls.path_of(home))


def search_url(pattern: re.Pattern[str], url: str, is_own: bool = True) -> bool:
    """A pattern may have a name in its own script or percent-encoded, and start at the path of the site's own URL."""
    forms = (url, urls.path_and_query(url)) if is_own and url.startswith(urls.WEB) else (url,)
    return any(pattern.search(form) or pattern.search(by_name(form)) for form in forms)


def matches_any(patterns: list[re.Pattern[str]], url: str) -> bool:
    return any(search_url(pattern, url, is_own=False) for pattern in patterns)


def _matcher(value: Any) -> UrlMatcher:
    text = value.strip() if isinstance(value, str) else value
    if not (isinstance(text, str) and _ADDRESS.match(text)) or _REGEX_SIGN.search(text) or "\b" in text:
        return UrlMatcher(text, compiled_pattern(text))
    if text.startswith("/"):
        resolved = urls.path_and_query(urls.resolve(f".{text}", "https://host/") or "")
    else:
        resolved = urls.resolve(text, "about:blank") or text
    # An invalid link is reported as it is written.
    spellings = {resolved} if resolved.endswith("/") else {resolved, text}
    regexes = (re.escape(by_name(one)).replace(r"\*", ".*") for one in spellings)
    return UrlMatcher(text, re.compile("|".join(regexes)), resolved)


def _date(value: Any) -> date:
    try:
        return date.fromisoformat(re.split("[T ]", str(value).strip())[0])
    except ValueError:
        raise ValueError(f"{str(value)!r} is not a date such as 2030-12-31") from None


def _reason(value: Any) -> str:
    return folded(string(value), _LONGEST_REASON)


@dataclass(frozen=True)
class IgnoreEntry(Table):
    url: UrlMatcher = key(_matcher)
    reason: str = key(_reason)
    on: list[UrlMatcher] = key(ListOf(_matcher), [])
    until: date | None = key(_date, None)  # the last day that it applies

    @property
    def note(self) -> str:
        return f"{self.reason}, until {self.until}" if self.until else self.reason
