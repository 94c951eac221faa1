"""Searching with thousands of regexes in a time that doesn't grow with their number."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]
from typing import Generic, TypeVar

T = TypeVar("T")
_LENGTH = 8
_FEW = 16


class RegexIndex(Generic[T]):
    """Each item is filed under a few characters that every match of its regex has."""

    def __init__(self, items: Iterable[tuple[re.Pattern[str], T]]) -> None:
        pairs = list(items)
        self._items = [item for _, item in pairs]
        self._numbers = defaultdict[str, list[int]](list)
        for number, (pattern, _) in enumerate(pairs):
            pieces = _required_pieces(pattern) if len(pairs) > _FEW else []
            self._numbers[min(pieces, key=lambda one: len(self._numbers.get(one, ())), default="")].append(number)
        self._lengths = set(map(len, self._numbers))

    def __len__(self) -> int:
        return len(self._items)

    def candidates(self, *texts: str) -> list[T]:
        """In their order, the items whose regex may match one of the texts."""
        if self._lengths <= {0}:
            return self._items
        pieces = {text[at : at + length] for text in texts for length in self._lengths for at in range(len(text) + 1)}
        return [self._items[n] for n in sorted(n for one in self._numbers.keys() & pieces for n in self._numbers[one])]


def _required_pieces(pattern: re.Pattern[str]) -> list[str]:
    parts = () if pattern.flags & re.I else _parser.parse(pattern.pattern, pattern.flags)
    groups = groupby(parts, lambda part: part[0] == _parser.LITERAL)
    runs = ["".join(chr(code) for _, code in run) for is_literal, run in groups if is_literal]
    length = min(_LENGTH, max(map(len, runs), default=0))
    return [run[at : at + length] for run in runs for at in range(len(run) - length + 1)]
