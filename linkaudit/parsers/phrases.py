"""The words of a page: hashed for comparison, and searched for "not found" and the like in many languages."""

import re
import zlib
from functools import cache, lru_cache
from itertools import chain
from urllib.parse import unquote_plus

from linkaudit import data

# Scripts that are written without spaces are compared character by character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_TITLE_PARTS = re.compile(r"\s[-–—|·»:]+\s|[|｜]")
_SUBJECT_LETTERS = 10


@cache
def phrase(name: str, file: str = "phrases") -> re.Pattern[str]:
    return re.compile("|".join(data.load(file)[name]))


def word_hashes(text: str) -> set[int]:
    """Words with digits are left out: they are dates, counters and request ids."""
    return set(chain.from_iterable(map(_hashes_in, set(text.split()))))


@lru_cache(maxsize=8192)
def _hashes_in(token: str) -> list[int]:
    return [zlib.crc32(word.encode()) for word in _WORD.findall(token.casefold()) if word.isalpha()]


def address_words(url: str) -> set[int]:
    """The words that a page would show if it echoed its address."""
    return word_hashes(f"{url} {unquote_plus(url)}")


def mentions_missing(text: str) -> bool:
    return phrase("not_found").search(text.lower()) is not None


def announces_missing(title: str) -> bool:
    """True for "Product not found | Shop", but not for "Fixing 404 Not Found errors"."""
    return announces(phrase("not_found"), title)


def mentions_login(text: str) -> bool:
    return phrase("login").search(text.lower()) is not None


def announces_login(title: str) -> bool:
    return announces(phrase("login"), title)


def announces_denial(title: str) -> bool:
    return announces(phrase("access_denied"), title)


def mentions_challenge(text: str) -> bool:
    return phrase("bot_challenge").search(text.lower()) is not None


def mentions_failed_login(text: str) -> bool:
    return phrase("login_failed").search(text.lower()) is not None


def announces(pattern: re.Pattern[str], title: str) -> bool:
    """True if a part of the title is little more than the phrase."""
    return any(
        pattern.search(part) and len(phrase("filler").sub("", pattern.sub("", part))) <= _SUBJECT_LETTERS
        for part in _TITLE_PARTS.split(title.lower())
    )
