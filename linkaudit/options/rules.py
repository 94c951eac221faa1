"""A user's special cases, by URL pattern."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from linkaudit.core import urls
from linkaudit.options import values
from linkaudit.options.ignore_table import search_url
from linkaudit.options.table import Table, key
from linkaudit.options.values import Header, ListOf, integer

# A name with a dot or a port, unless it follows a single slash or an equals sign, as in a path or a query.
_HOST = re.compile(r"(?:(?<=//)|(?<![\w/=-]))(?<![\w-]\.)([\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)")
_FILE_NAME = re.compile(r"\.(?:php|s?html?|aspx?|jsp|cgi|do|json|xml|txt|pdf|css|js|png|jpe?g|svg)$")


def _statuses(value: Any) -> Any:
    return [value] if isinstance(value, int) else value


def _anchor_patterns(value: Any) -> Any:
    return (["^"] if value else []) if isinstance(value, bool) else values.entries(value)


@dataclass(frozen=True)
class UrlRule(Table):
    """One `[[rule]]` table. Where several match a URL, each adds its statuses, anchors and headers."""

    pattern: re.Pattern[str] = key(values.compiled_pattern)
    accept: list[int] = key(ListOf(integer(100, 999), _statuses), [])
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
