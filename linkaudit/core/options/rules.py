"""A user's special cases, by URL pattern."""

import re
from functools import cached_property
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from linkaudit.core import urls
from linkaudit.core.options.values import DelayRange, FromJson, Headers, Pattern, Patterns, Table

# A name with a dot or a port, unless it follows a single slash or an equals sign, as in a path or a query.
_HOST = re.compile(r"(?:(?<=//)|(?<![\w/=-]))(?<![\w-]\.)([\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)")
_FILE_NAME = re.compile(r"\.(?:php|s?html?|aspx?|jsp|cgi|do|json|xml|txt|pdf|css|js|png|jpe?g|svg)$")


def _statuses(value: Any) -> Any:
    return [value] if isinstance(value, int) else value


def _anchor_patterns(value: Any) -> Any:
    return (["^"] if value else []) if isinstance(value, bool) else value


class UrlRule(Table):
    """One `[[rule]]` table. Where several match a URL, each adds its statuses, anchors and headers."""

    pattern: Pattern
    accept: Annotated[list[Annotated[int, Field(ge=100, le=999)]], BeforeValidator(_statuses)] = []
    ignore_anchors: Annotated[Patterns, BeforeValidator(_anchor_patterns)] = []
    allow_unsafe: bool = False
    concurrency: Annotated[int, Field(ge=1, le=256)] | None = None
    delay: DelayRange | None = None
    header: Headers = Field(default=[], validation_alias=AliasChoices("header", "headers"), exclude=True, repr=False)

    def matches(self, url: str) -> bool:
        return self.pattern.search(url) is not None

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


UrlRules = Annotated[list[UrlRule], FromJson]
