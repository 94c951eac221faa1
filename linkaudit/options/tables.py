"""The `[[rule]]`, `[login]` and `[[owner]]` tables of the TOML file."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from linkaudit.core import urls
from linkaudit.options import values
from linkaudit.options.ignore_table import search_url
from linkaudit.options.table import Table, key
from linkaudit.options.values import Header, ListOf, integer, notify_urls, patterns, string, with_variables

# A name with a dot or a port, unless it follows a single slash or an equals sign, as in a path or a query.
_HOST = re.compile(r"(?:(?<=//)|(?<![\w/=-]))(?<![\w-]\.)([\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)")
_FILE_NAME = re.compile(r"\.(?:php|s?html?|aspx?|jsp|cgi|do|json|xml|txt|pdf|css|js|png|jpe?g|svg)$")


def _anchor_patterns(value: Any) -> Any:
    return (["^"] if value else []) if isinstance(value, bool) else values.entries(value)


@dataclass(frozen=True)
class UrlRule(Table):
    """One `[[rule]]` table. Where several match a URL, each adds its statuses, anchors and headers."""

    pattern: re.Pattern[str] = key(values.compiled_pattern)
    accept: list[int] = key(ListOf(integer(100, 999)), [])
    ignore_anchors: list[re.Pattern[str]] = key(ListOf(values.compiled_pattern, _anchor_patterns), [])
    allow_unsafe: bool = key(values.boolean, False)
    concurrency: int | None = key(integer(1, 256), None)
    delay: tuple[float, float] | None = key(values.delay, None)
    header: list[Header] = key(values.headers, [], aliases=("headers",), is_secret=True)

    def matches(self, url: str) -> bool:
        return search_url(self.pattern, url, is_own=False)

    @cached_property
    def hosts(self) -> list[str]:
        """The hosts that appear literally in the pattern."""
        names = _HOST.findall(self.pattern.pattern.replace("\\", "").lower())
        return [name for name in names if not _FILE_NAME.search(name)]

    def sends_headers_to(self, url: str, is_site: bool) -> bool:
        """A pattern that names a host applies only to that host, not to a URL with the name in its query."""
        if not self.matches(url):
            return False
        if not self.hosts:
            return is_site
        host = urls.host_of(url)
        is_named = any(name in (host, host.removeprefix("www.")) for name in self.hosts)
        is_named = is_named or (is_site and urls.hostname_of(url).removeprefix("www.") in self.hosts)
        return is_named and (is_site or url.startswith("https:") or "http://" in self.pattern.pattern.replace("\\", ""))


def _text(value: Any) -> str:
    """A PIN may be written as a number."""
    return str(value) if type(value) in (int, float) else string(value)


def _fields(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError('it must be a table, such as { name = "value" }')
    return {string(name): _text(text) for name, text in value.items()}


@dataclass(frozen=True)
class LoginForm(Table):
    advice = '; the form\'s fields go in fields = { name = "value" }'

    url: str = key(string)  # of the page that holds the form. It may be relative to the start URL
    fields: dict[str, str] = key(_fields, is_secret=True)
    success: str | None = key(_text, None)  # text that the page after the login has

    def values(self) -> dict[str, str]:
        return {name: with_variables(text, f"the login field {name}") for name, text in self.fields.items()}


def _recipients(value: Any) -> list[str]:
    if not (recipients := notify_urls(value)):
        raise ValueError("it names nobody")
    return recipients


@dataclass(frozen=True)
class Owner(Table):
    on: list[re.Pattern[str]] = key(patterns, aliases=("pattern", "pages"))
    notify: list[str] = key(_recipients, is_secret=True)
    name: str | None = key(string, None)

    def has(self, page: str) -> bool:
        return any(search_url(pattern, page) for pattern in self.on)

    @property
    def label(self) -> str:
        return self.name or ", ".join(pattern.pattern for pattern in self.on)
