"""`[[owner]]` tables: who is told about the links on which pages."""

import re
from dataclasses import dataclass
from typing import Any

from linkaudit.options.ignore_table import search_url
from linkaudit.options.table import Table, key
from linkaudit.options.values import notify_urls, patterns, string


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
