"""Patterns for addresses that no syntax delimits."""

import re
from collections.abc import Iterator

BARE_URL = r"(?<![\w\[/.=-])(?:https?://|www\.)[^\s<>\[\]`\"|]++"
_VALUE = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|(?<=[:=-] )([^\s"'\[{#]\S*+)(?=[ \t\r]*+(?:$|(?<=\s)\#))""", re.M)
_LIKE_AN_ADDRESS = re.compile(r"[^\s<>{}*\\^]++(?<=\S)")
_PATH_OR_FILE = re.compile(r"/|\.[a-zA-Z]\w{1,4}(?:[#?]|$)")
_SENTENCE_PUNCTUATION = "?!.,:;*_~'"


def bare_length(url: str) -> int:
    """Without the punctuation of the sentence around it, by the rules of GFM's autolinks."""
    end, unopened = len(url), url.count(")") - url.count("(")
    while url[end - 1] in _SENTENCE_PUNCTUATION or (url[end - 1] == ")" and unopened > 0):
        unopened -= url[end - 1] == ")"
        end -= 1
    return end


def addresses_among_values(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the quoted strings and plain YAML values that may be a URL or a path."""
    for value in _VALUE.finditer(text):
        group = value.lastindex or 0
        if _LIKE_AN_ADDRESS.fullmatch(value[group]) and _PATH_OR_FILE.search(value[group]):
            yield value.span(group)
