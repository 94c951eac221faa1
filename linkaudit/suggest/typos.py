"""The one name that differs from a given name by a typo."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

_SHORTEST = 3
_LONG = 12  # a name this long may have two typos
_FEW = 2000  # among more names than this, two typos would match too many
_LARGEST_BUCKET = 200
_NUMBERS = re.compile(r"\d+")


_Bucket = tuple[int | str, ...]


class Names:
    """Names that differ in a number are different things, so each is compared only with those of the same numbers."""

    def __init__(self, names: Collection[str], sought: Iterable[str] | None = None, are_many: bool = False) -> None:
        """Naming what will be `sought` saves the memory for the rest."""
        self._are_many = are_many or len(names) > _FEW
        self._within: dict[_Bucket, Names] = {}
        wanted = None if sought is None else {bucket for name in sought for bucket in self._buckets_near(name)}
        self._buckets: dict[_Bucket, list[str]] = defaultdict(list)
        for name in names:
            for bucket in self._buckets_of(name, len(name)):
                if wanted is None or bucket in wanted:
                    self._buckets[bucket].append(name)

    def _buckets_of(self, name: str, length: int) -> tuple[_Bucket, ...]:
        """One typo leaves either the first half of a name as it was, or the last."""
        numbers, half = _NUMBERS.findall(name), (length - 2) // 2
        if not self._are_many or half < 1:
            return ((length, *numbers),)
        return (length, "start", name[:half], *numbers), (length, "end", name[-half:], *numbers)

    def _max_edits(self, name: str) -> int:
        return 2 if len(name) >= _LONG and not self._are_many else 1

    def _buckets_near(self, name: str) -> list[_Bucket]:
        lengths = range(len(name) - self._max_edits(name), len(name) + self._max_edits(name) + 1)
        return [bucket for length in lengths for bucket in self._buckets_of(name, length)]

    def nearest(self, name: str) -> str | None:
        near = sorted(self._near(name)) if len(name) >= _SHORTEST else []
        return near[0][1] if near and (len(near) == 1 or near[0][0] < near[1][0]) else None

    def _near(self, name: str) -> set[tuple[int, str]]:
        near = set()
        for bucket in self._buckets_near(name):
            names = self._buckets.get(bucket, [])
            if len(names) > _LARGEST_BUCKET and bucket[1:2] in (("start",), ("end",)):
                near |= self._near_within(bucket, names, name)
            elif names:
                found = process.extract(name, names, scorer=OSA.distance, score_cutoff=self._max_edits(name), limit=2)
                near |= {(distance, match) for match, distance, _ in found}
        return near

    def _near_within(self, bucket: _Bucket, names: list[str], name: str) -> set[tuple[int, str]]:
        """Many names may share a long half. They are then indexed by the rest."""
        start, end = (str(bucket[2]), "") if bucket[1] == "start" else ("", str(bucket[2]))
        if bucket not in self._within:
            self._within[bucket] = Names([one.removeprefix(start).removesuffix(end) for one in names], are_many=True)
        near = self._within[bucket]._near(name.removeprefix(start).removesuffix(end))
        return {(distance, start + rest + end) for distance, rest in near}


def is_typo_of(name: str, other: str) -> bool:
    return Names([other]).nearest(name) is not None


def is_swap(name: str, other: str) -> bool:
    """Two swapped letters seldom make another name, as a letter more or less often does."""
    return OSA.distance(name, other) == 1 and sorted(name) == sorted(other)
