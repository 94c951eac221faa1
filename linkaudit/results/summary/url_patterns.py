"""Counting the site's URLs by pattern, to say what was left unread."""

from collections import Counter

from linkaudit.core.urls.patterns import ANY, Pattern, pattern_or_path
from linkaudit.results.summary.model import UrlPattern

_SHOWN = 6
_FEW = 3  # families of one path, or URLs of one folder, that are named one by one


class PatternCounter:
    def __init__(self) -> None:
        self._unread: Counter[Pattern] = Counter()

    def add(self, url: str) -> None:
        self._unread[pattern_or_path(url)] += 1

    @property
    def unread_count(self) -> int:
        return self._unread.total()

    def unread(self) -> list[UrlPattern]:
        kinds = Counter(map(_wider, self._unread))
        merged: Counter[Pattern] = Counter()
        for pattern, count in self._unread.items():
            merged[_wider(pattern) if kinds[_wider(pattern)] > _FEW else pattern] += count
        ordered = sorted(merged.items(), key=lambda entry: (-entry[1], entry[0]))
        return [UrlPattern(pattern.label, pattern.regex, count) for pattern, count in ordered[:_SHOWN]]


def _wider(pattern: Pattern) -> Pattern:
    if pattern.names:
        return pattern.with_any_query
    return pattern._replace(
        path=f"{pattern.path.rstrip('/').rpartition('/')[0]}/{ANY}{'/' * pattern.path.endswith('/')}"
    )
