"""The pattern of a URL: its path and its parameters' names, with the parts that vary marked.

URLs with one pattern are made by the same code. Sampling, soft 404 probes and the guard against actions all use it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from linkaudit import data
from linkaudit.core import urls

ANY, REST = "*", "**"  # in a path: one id, and all that follows a commit's hash or another long id
ANY_QUERY = ("",)
PARAMETERS = {name: frozenset(words.split()) for name, words in data.load("parameters").items()}
PARAMETERS["state"] |= PARAMETERS["sorting"] | PARAMETERS["session"]

_SEGMENT = re.compile(r"(?<=/)[^/]+")
_HEX = r"(?=[\d-]*[a-f])[\da-f][\da-f-]{10,}[\da-f]"
_MIXED = r"(?=(?:[a-z]*\d+(?=[a-z])){2})[a-z\d]{16,}"  # digits in two places or more, so it is no word with a number
_LONG_ID = re.compile(rf"(?<=/)(?:{_HEX}|{_MIXED})(?:/.*)?$", re.I)
# A number that stands alone in a name. "3.11" is a version, and "%20" a space.
_ID = re.compile(rf"(?<![a-z\d%])(?<!\d\.)(?:{_HEX}|{_MIXED}|\d+(?:[-_]\d+)*)(?![a-z\d]|\.\d)", re.I)
_NESTED = re.compile(r"=(?:/|%2f|.*(?:[=?]|%3[df]|://|%3a%2f%2f))", re.I)
_PAGE_IN_PATH = re.compile(r"/(?:page|seite|pagina)[-/]?\d+(?:/|\.\w+)?$", re.I)
_SPECIAL = re.compile(r"[.^$*+?()\[\]{}|\\]")


class Pattern(NamedTuple):
    origin: str
    path: str
    names: tuple[str, ...]  # of its parameters, each with its "=". One that is empty stands for any
    separator: str = "&"

    @property
    def with_any_query(self) -> "Pattern":
        return Pattern(self.origin, self.path, ANY_QUERY)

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


class Part(NamedTuple):
    """A segment of a URL's path, or the value of a parameter."""

    start: int  # in the URL
    value: str
    name: str | None = None  # of the parameter

    @property
    def has_id(self) -> bool:
        return _ID.search(self.value) is not None

    def replaced(self, url: str, value: str) -> str:
        return url[: self.start] + value + url[self.start + len(self.value) :]


def escaped(text: str) -> str:
    """For a regex that a user will read. `re.escape` escapes more than it must."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def without_ids(text: str) -> str:
    """For a path or a query. Words stay, as `action=show` and `action=close` are not the same code."""
    return _ID.sub(ANY, text)


def id_values(url: str) -> list[str]:
    """A date is as many ids as it has numbers."""
    return [id_ for found in _ID.findall(urls.path_and_query(url)) for id_ in re.split("[-_]", found)]


@lru_cache(maxsize=256)
def pattern_of(url: str) -> Pattern | None:
    """None for a URL with no query and no id in its path."""
    path, _, query = urls.path_and_query(url).partition("?")
    shape = without_ids(_LONG_ID.sub(REST, path))
    if not query:
        return Pattern(urls.origin_of(url), shape, ()) if shape != path else None
    separator = _separator_in(query)
    names = tuple(pair[: pair.find("=") + 1] for pair in query.split(separator))
    return Pattern(urls.origin_of(url), shape, names, separator)


def pattern_or_path(url: str) -> Pattern:
    """A URL that has no pattern is one of its own."""
    return pattern_of(url) or Pattern(urls.origin_of(url), urls.path_of(url), ())


def parts_of(url: str) -> Iterator[Part]:
    """In the URL's order. A parameter with no "=" is a value with an empty name."""
    address, _, query = url.partition("?")
    start = len(address) - len(urls.path_of(url))
    yield from (Part(segment.start(), segment[0]) for segment in _SEGMENT.finditer(address, start))
    start = len(address) + 1
    for pair in query.split(_separator_in(query)):
        name, equals, value = pair.partition("=")
        if pair:
            yield Part(start + len(name) + 1, value, name) if equals else Part(start, name, "")
        start += len(pair) + 1


def ids_in(part: Part) -> Iterator[Part]:
    """Of a run of numbers, as in `thread-99-1-1`, only the first."""
    for found in _ID.finditer(part.value):
        is_run = not re.search("[a-z]", found[0], re.I)
        yield Part(part.start + found.start(), re.split("[-_]", found[0])[0] if is_run else found[0], part.name)


def _separator_in(query: str) -> str:
    """Some older applications write `a=1;b=2`."""
    return ";" if "&" not in query and re.search(r";\w+=", query) else "&"


def parameters(url: str) -> Iterable[tuple[str, str]]:
    query = url.partition("?")[2]
    return ((pair.partition("=")[0].lower(), pair) for pair in query.split(_separator_in(query)) if pair)


def is_numbered_page(url: str) -> bool:
    """True for one page of a long list."""
    return bool(_PAGE_IN_PATH.search(url)) or any(name in PARAMETERS["paging"] for name, _ in parameters(url))


def without_state(url: str) -> str:
    """Without what a list passes on to its entries: its sort order, a session id, or a URL or query to return to."""
    kept = (pair for name, pair in parameters(url) if name not in PARAMETERS["state"] and not _NESTED.search(pair))
    return f"{urls.without_query(url)}?{'&'.join(kept)}"
