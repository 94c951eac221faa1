"""Families of URLs: those that differ only in the numbers and ids of their paths, and in their parameters' values."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from linkaudit.core import data, urls

ANY, REST = "*", "**"  # in a path: one segment, and all that follows a commit's hash or another long id
ANY_QUERY = ("",)

_NUMBER = re.compile(r"(?<=/)[\d_-]*\d(?=(?:\.[a-z]+)?(?:/|$))")
_LONG_ID = re.compile(r"(?<=/)(?=[\d-]*[a-f])[\da-f-]{12,}(?:/.*)?$")
PARAMETERS = {name: frozenset(words.split()) for name, words in data.load("parameters").items()}
_NESTED = re.compile(r"=.*(?:[=?]|%3[df])", re.I)
_PAGE_IN_PATH = re.compile(r"/(?:page|seite|pagina)[-/]?\d+(?:/|\.\w+)?$", re.I)
_SPECIAL = re.compile(r"[.^$*+?()\[\]{}|\\]")


class Family(NamedTuple):
    origin: str
    path: str
    names: tuple[str, ...]  # of its parameters, each with its "=". One that is empty stands for any
    separator: str = "&"

    @property
    def with_any_query(self) -> "Family":
        return Family(self.origin, self.path, ANY_QUERY)

    @property
    def label(self) -> str:
        query = self.separator.join(name + ANY for name in self.names)
        return f"{self.path}?{query}" if query else self.path

    @property
    def regex(self) -> str:
        path = escaped(self.origin + self.path).replace(r"\*\*", ".*").replace(r"\*", "[^/]+")
        pairs = (f"{escaped(name)}[^{self.separator}]*" for name in self.names)
        query = ".*" if self.names == ANY_QUERY else self.separator.join(pairs)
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
    separator = _separator_in(query)
    names = tuple(pair[: pair.find("=") + 1] for pair in query.split(separator))
    return Family(urls.origin_of(url), shape, names, separator)


def _separator_in(query: str) -> str:
    """Some older applications write `a=1;b=2`."""
    return ";" if "&" not in query and re.search(r";\w+=", query) else "&"


def parameters(url: str) -> Iterable[tuple[str, str]]:
    query = url.partition("?")[2]
    return ((pair.partition("=")[0].lower(), pair) for pair in query.split(_separator_in(query)) if pair)


def is_numbered_page(url: str) -> bool:
    """True for one page of a long list."""
    return bool(_PAGE_IN_PATH.search(url)) or any(name in PARAMETERS["paging"] for name, _ in parameters(url))


def without_state(url: str, state: Collection[str] = ()) -> str:
    """Without what a list passes on to its entries: its sort order, a session id, or a URL or query to return to."""
    dropped = PARAMETERS["state"].union(state)
    kept = (pair for name, pair in parameters(url) if name not in dropped and not _NESTED.search(pair))
    return f"{urls.without_query(url)}?{'&'.join(kept)}"
