"""A user's special cases, by URL pattern."""

from __future__ import annotations

import json
import re
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from linkaudit.core import urls
from linkaudit.options.values import Delay, Headers, Pattern, Patterns


def _statuses(value: Any) -> Any:
    return [value] if isinstance(value, int) else value


def _anchor_patterns(value: Any) -> Any:
    return (["^"] if value else []) if isinstance(value, bool) else value


class UrlRule(BaseModel):
    """One `[[rule]]` table. Where several match a URL, each adds its statuses, anchors and headers."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    pattern: Pattern
    accept: Annotated[list[Annotated[int, Field(ge=100, le=999)]], BeforeValidator(_statuses)] = []
    ignore_anchors: Annotated[Patterns, BeforeValidator(_anchor_patterns)] = []
    concurrency: Annotated[int, Field(ge=1, le=256)] | None = None
    delay: Delay | None = None
    header: Headers = Field(default=[], validation_alias=AliasChoices("header", "headers"), exclude=True, repr=False)

    def matches(self, url: str) -> bool:
        return re.search(self.pattern, url) is not None

    def names_host_of(self, url: str) -> bool:
        """True if the pattern spells out the URL's whole host, so that a match in a stranger's query doesn't count."""
        spelled = re.findall(r"[\w.-]+(?::\d+)?", self.pattern.replace("\\", "").lower())
        host = urls.host_of(url)
        return any(
            name.rstrip(".") in (host, host.removeprefix("www.")) for name in spelled if "." in name or ":" in name
        )


UrlRules = Annotated[
    list[UrlRule], BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)
]
