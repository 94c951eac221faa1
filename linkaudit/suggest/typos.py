"""The one name that differs from a given name by a typo."""

import re
from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkaudit.suggest.sections import words_in

_SHORTEST = 3
_LONG = 12  # a name this long may have two typos
_MOST_NAMES = 5000  # among more, a typo would match too many, and take too long to find
_CODE = re.compile(r"\d+|(?<![^\W_])[^\W_]{1,2}(?![^\W_])")


def nearest(name: str, names: Collection[str]) -> str | None:
    swaps = {name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(len(name) - 1)}
    others = names if len(names) <= _MOST_NAMES else [one for one in swaps if one in names]
    found = process.extract(name, list(others), scorer=OSA.distance, score_cutoff=1 + (len(name) >= _LONG))
    near = [(distance, other) for other, distance, _ in found if len(name) >= _SHORTEST and _are_alike(name, other)]
    return near[0][1] if near and (len(near) == 1 or near[0][0] < near[1][0]) else None


def _are_alike(name: str, other: str) -> bool:
    """A number or a word of one or two letters tells things apart, as in `step-2`, `appendix-a` and `README.es`."""
    return _CODE.findall(name) == _CODE.findall(other)


def is_swap(name: str, other: str) -> bool:
    """Two swapped letters seldom make another name, as a letter more or less often does."""
    return OSA.distance(name, other) == 1 and sorted(name) == sorted(other)


def corrects(text: str, name: str, other: str) -> bool:
    """Whether a link's text has each word of `other` that the dead name lacks."""
    return bool(text) and name.count("/") == other.count("/") and words_in(other) <= words_in(f"{name} {text}")
