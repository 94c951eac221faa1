"""Counting the site's URLs by pattern, to say what was left unread and what took most requests."""

from collections import Counter

from linkaudit.checks.summary import UrlPattern
from linkaudit.core import urls
from linkaudit.core.families import ANY, Family, family_of

_SHOWN = 6
_BUSIEST = 3
_MANY_REQUESTS = 50
_FEW = 3  # families of one path, or URLs of one folder, that are named one by one


class PatternCounter:
    def __init__(self) -> None:
        self._unread: Counter[Family] = Counter()
        self._requested: Counter[Family] = Counter()

    def add(self, url: str, is_unread: bool, was_requested: bool) -> None:
        family = family_of(url)
        if is_unread:
            self._unread[family or Family(urls.origin_of(url), urls.path_of(url), ())] += 1
        if was_requested and family:
            self._requested[family] += 1

    @property
    def unread_count(self) -> int:
        return self._unread.total()

    def unread(self) -> list[UrlPattern]:
        kinds = Counter(map(_wider, self._unread))
        merged: Counter[Family] = Counter()
        for family, count in self._unread.items():
            merged[_wider(family) if kinds[_wider(family)] > _FEW else family] += count
        return _largest(merged, _SHOWN)

    def busiest(self) -> list[UrlPattern]:
        return [pattern for pattern in _largest(self._requested, _BUSIEST) if pattern.urls >= _MANY_REQUESTS]


def _wider(family: Family) -> Family:
    if family.names:
        return family.with_any_query
    return family._replace(path=f"{family.path.rstrip('/').rpartition('/')[0]}/{ANY}{'/' * family.path.endswith('/')}")


def _largest(counts: Counter[Family], most: int) -> list[UrlPattern]:
    ordered = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    return [UrlPattern(family.label, family.regex, count) for family, count in ordered[:most]]
