"""Addresses in YAML, TOML, JSON, front matter and scripts that configure a generator."""

import re
from collections.abc import Iterator

from linkaudit.fix.syntax.model import WrittenLink, blanked

_COMMENT_LINE = re.compile(r"^[ \t]*+(?:#|//).*", re.M)
# In a string: a copyright line, or a banner.
_MARKUP = re.compile(r"""(?:href|src)=\\?["']([^\s"'\\<>{}]++)|\]\(([^\s()"'\\<>{}]++)\)""")
_VALUE = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|(?<=[:=-] )([^\s"'\[{#]\S*+)(?=[ \t\r]*+(?:$|(?<=\s)\#))""", re.M)
_LIKE_AN_ADDRESS = re.compile(r"[^\s<>{}*\\^]++(?<=\S)")
_PATH_OR_FILE = re.compile(r"/|\.[a-zA-Z]\w{1,4}(?:[#?]|$)")


def addresses_among_values(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the quoted strings and plain YAML values that may be a URL or a path."""
    for value in _VALUE.finditer(text):
        group = value.lastindex or 0
        if _LIKE_AN_ADDRESS.fullmatch(value[group]) and _PATH_OR_FILE.search(value[group]):
            yield value.span(group)


def read_config(text: str) -> list[WrittenLink]:
    text = _COMMENT_LINE.sub(lambda comment: blanked(comment[0]), text)
    in_markup = [link.span(link.lastindex or 0) for link in _MARKUP.finditer(text)]
    spans = sorted({*in_markup, *addresses_among_values(text)})
    return [WrittenLink(start, end, text[start:end], None, is_argument=True) for start, end in spans]
