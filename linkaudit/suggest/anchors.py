"""The anchor that a missing one was meant to be."""

import re
from collections import defaultdict
from collections.abc import Collection

from linkaudit.suggest.pages import differ_in_a_code
from linkaudit.suggest.typos import Names

_SEPARATORS = re.compile(r"[\s_-]+")
# Generators number these afresh on every page, so one that turns up elsewhere is another thing.
_GENERATED = re.compile(r"[a-z]{0,12}[-_.:]?[\d._-]*\d", re.I)
_SHORTEST_MOVED = 4


def _loose(name: str) -> str:
    return _SEPARATORS.sub("-", name.lower()).strip("-")


class AnchorFinder:
    """For the anchors of one page."""

    def __init__(self, anchors: Collection[str]) -> None:
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for anchor in anchors:
            if not anchor.startswith(" "):  # those are notes on a repository's file
                self._by_key[_loose(anchor)].append(anchor)
        self._names = Names(self._by_key)

    def respelled(self, name: str) -> str | None:
        """The same but for letter case and separators."""
        return self._only(_loose(name))

    def nearest(self, name: str) -> str | None:
        key = self._names.nearest(_loose(name))
        return None if key is None or differ_in_a_code(_loose(name), key) else self._only(key)

    def _only(self, key: str | None) -> str | None:
        anchors = self._by_key.get(key or "", [])
        return anchors[0] if len(anchors) == 1 else None


def can_have_moved(name: str) -> bool:
    return len(name) >= _SHORTEST_MOVED and not _GENERATED.fullmatch(name)
