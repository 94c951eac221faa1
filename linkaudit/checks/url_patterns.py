"""Counting the site's URLs by pattern, to say what was left unread and what took most requests."""

from collections import Counter

from linkaudit.checks.summary import UrlPattern
from linkaudit.core import urls
from linkaudit.core.patterns import ANY, Pattern, pattern_of

_SHOWN = 6
_BUSIEST = 3
_MANY_REQUESTS = 50
_FEW = 3  # families of one path, or URLs of one folder, that are named one by one


class PatternCounter:
    def __init__(self) -> None:
        self._unread: Counter[Pattern] = Counter()
        self._requested: Counter[Pattern] = Counter()

    def add(self, url: str, is_unread: bool, was_requested: bool) -> None:
        pattern = pattern_of(url)
        if is_unread:
            self._unread[pattern or Pattern(urls.origin_of(url), urls.path_of(url), ())] += 1
        if was_requested and pattern:
            self._requested[pattern] += 1

    @property
    def unread_count(self) -> int:
        return self._unread.total()

    def unread(self) -> list[UrlPattern]:
        kinds = Counter(map(_wider, self._unread))
        merged: Counter[Pattern] = Counter()
        for pattern, count in self._unread.items():
            merged[_wider(pattern) if kinds[_wider(pattern)] > _FEW else pattern] += count
        return _largest(merged, _SHOWN)

    def busiest(self) -> list[UrlPattern]:
        return [pattern for pattern in _largest(self._requested, _BUSIEST) if pattern.urls >= _MANY_REQUESTS]


def _wider(pattern: Pattern) -> Pattern:
    if pattern.names:
        return pattern.with_any_query
    return pattern._replace(
        path=f"{pattern.path.rstrip('/').rpartition('/')[0]}/{ANY}{'/' * pattern.path.endswith('/')}"
    )


def _largest(counts: Counter[Pattern], most: int) -> list[UrlPattern]:
    ordered = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    return [UrlPattern(pattern.label, pattern.regex, count) for pattern, count in ordered[:most]]
