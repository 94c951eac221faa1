"""The words of a page: hashed for comparison, and searched for "not found" and the like in many languages."""

import re
import zlib
from functools import cache, lru_cache, partial
from itertools import chain
from urllib.parse import unquote_plus

from linkaudit import data

# Scripts that are written without spaces are compared character by character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
TITLE_PARTS = re.compile(r"\s[-–—|·•»:]+\s|[|｜]")
_SUBJECT_LETTERS = 10


@cache
def _phrase(name: str) -> re.Pattern[str]:
    return re.compile("|".join(data.load("phrases").get(name) or data.load("placeholders")[name]))


def word_hashes(text: str) -> set[int]:
    """Words with digits are left out: they are dates, counters and request ids."""
    return set(chain.from_iterable(map(_hashes_in, set(text.split()))))


@lru_cache(maxsize=8192)
def _hashes_in(token: str) -> list[int]:
    return [zlib.crc32(word.encode()) for word in _WORD.findall(token.casefold()) if word.isalpha()]


def address_words(url: str) -> set[int]:
    """The words that a page would show if it echoed its address."""
    return word_hashes(f"{url} {unquote_plus(url)}")


def mentions(name: str, text: str) -> bool:
    """`name` is that of a list in phrases.toml or placeholders.toml."""
    return bool(text) and _phrase(name).search(text.lower()) is not None


def announces(name: str, *titles: str) -> bool:
    """True if a part of a title is little more than the phrase, as in "Product not found | Shop"."""
    pattern, parts = _phrase(name), (part for title in titles for part in TITLE_PARTS.split(title.lower()))
    subjects = (_phrase("filler").sub("", pattern.sub("", part)) for part in parts if pattern.search(part))
    return any(len(subject) <= _SUBJECT_LETTERS for subject in subjects)


mentions_missing, announces_missing = partial(mentions, "not_found"), partial(announces, "not_found")
