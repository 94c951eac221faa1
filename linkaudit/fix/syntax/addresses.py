"""Patterns for addresses that no syntax delimits."""

import re
from collections.abc import Iterator

_VALUE = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|(?<=[:=-] )([^\s"'\[{#]\S*+)(?=[ \t\r]*+(?:$|(?<=\s)\#))""", re.M)
_LIKE_AN_ADDRESS = re.compile(r"[^\s<>{}*\\^]++(?<=\S)")
_PATH_OR_FILE = re.compile(r"/|\.[a-zA-Z]\w{1,4}(?:[#?]|$)")


def addresses_among_values(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the quoted strings and plain YAML values that may be a URL or a path."""
    for value in _VALUE.finditer(text):
        group = value.lastindex or 0
        if _LIKE_AN_ADDRESS.fullmatch(value[group]) and _PATH_OR_FILE.search(value[group]):
            yield value.span(group)
