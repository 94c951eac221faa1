"""The one name that is a slip of the finger away."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

_SHORTEST = 3
_LONG = 12  # a name this long may have two slips
_FEW = 2000  # among more names than this, two slips find too many neighbours
_NUMBERS = re.compile(r"\d+")


class Names:
    """Names that differ in a number are different things, so each is compared only with those of the same numbers."""

    def __init__(self, names: Iterable[str]) -> None:
        self._shelves: dict[tuple[int | str, ...], list[str]] = defaultdict(list)
        self._count = 0
        for name in names:
            self._shelves[len(name), *_NUMBERS.findall(name)].append(name)
            self._count += 1

    def nearest(self, name: str) -> str | None:
        if len(name) < _SHORTEST:
            return None
        slips = 2 if len(name) >= _LONG and self._count <= _FEW else 1
        numbers = _NUMBERS.findall(name)
        near = sorted(
            (distance, match)
            for length in range(len(name) - slips, len(name) + slips + 1)
            for match, distance, _ in process.extract(
                name, self._shelves.get((length, *numbers), ()), scorer=OSA.distance, score_cutoff=slips, limit=2
            )
        )
        return near[0][1] if near and (len(near) == 1 or near[0][0] < near[1][0]) else None


def is_typo_of(name: str, other: str) -> bool:
    return Names([other]).nearest(name) is not None
