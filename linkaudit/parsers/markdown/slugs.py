"""The anchors that a code host or a site generator gives to headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from linkaudit import data

_ACCENTS = re.compile("[\u0300-\u036f]")


def slugs_of(headings: Iterable[str], style: str) -> Iterator[str]:
    repeat = data.load("markdown")["slugs"][style].get("repeat", "-{}")
    seen: set[str] = set()
    repeats: Counter[str] = Counter()
    for heading in headings:
        slug = plain = _slug(heading, style)
        while slug in seen:
            repeats[plain] += 1
            slug = plain + repeat.format(repeats[plain])
        seen.add(slug)
        yield slug


@lru_cache(maxsize=4096)
def _slug(heading: str, style: str) -> str:
    rules = data.load("markdown")["slugs"][style]
    text = heading if rules.get("keeps_case") else heading.lower()
    if rules.get("fold"):
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    for pattern, replacement in rules["steps"]:
        text = re.sub(pattern, replacement if text.isascii() or r"\w" not in pattern else _marks_in, text)
    return text


def _marks_in(removed: re.Match[str]) -> str:
    r"""Elsewhere than in Python, \w includes combining marks, such as the vowels of Hindi and Thai."""
    return "".join(character for character in removed[0] if unicodedata.category(character).startswith("M"))
