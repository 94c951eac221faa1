"""Families of URLs: those that differ only in the numbers and ids of their paths, and in their parameters' values."""

import re
from functools import lru_cache
from typing import NamedTuple

from linkaudit.core import urls

ANY, REST = "*", "**"  # in a path: one segment, and all that follows a commit's hash or another long id
ANY_QUERY = ("",)

_NUMBER = re.compile(r"(?<=/)[\d_-]*\d(?=(?:\.[a-z]+)?(?:/|$))")
_LONG_ID = re.compile(r"(?<=/)(?=[\d-]*[a-f])[\da-f-]{12,}(?:/.*)?$")
_SPECIAL = re.compile(r"[.^$*+?()\[\]{}|\\]")


class Family(NamedTuple):
    origin: str
    path: str
    names: tuple[str, ...]  # of its parameters, each with its "=". One that is empty stands for any

    @property
    def label(self) -> str:
        query = "&".join(name + ANY for name in self.names)
        return f"{self.path}?{query}" if query else self.path

    @property
    def regex(self) -> str:
        path = escaped(self.origin + self.path).replace(r"\*\*", ".*").replace(r"\*", "[^/]+")
        query = ".*" if self.names == ANY_QUERY else "&".join(f"{escaped(name)}[^&]*" for name in self.names)
        return f"^{path}\\?{query}$" if query else f"^{path}$"


def escaped(text: str) -> str:
    """For a regex that a user will read. `re.escape` escapes more than it must."""
    return _SPECIAL.sub(r"\\\g<0>", text)


@lru_cache(maxsize=256)
def family_of(url: str) -> Family | None:
    """None for a URL with no query and no number or id in its path."""
    path, _, query = urls.path_and_query(url).partition("?")
    shape = _NUMBER.sub(ANY, _LONG_ID.sub(REST, path))
    if not query:
        return Family(urls.origin_of(url), shape, ()) if shape != path else None
    return Family(urls.origin_of(url), shape, tuple(pair[: pair.find("=") + 1] for pair in query.split("&")))
