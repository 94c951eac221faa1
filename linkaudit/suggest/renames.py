"""Following a file or a section through history: it became whatever gained its text in the commit that removed it."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from os.path import commonprefix

from linkaudit.local.commits import Commits, is_page
from linkaudit.suggest.pages import loose
from linkaudit.suggest.sections import MOST, SOME, Section, phrases_in, sections_in, successor, weight_of

_OLD, _NEW = 0, 1
_MOST_FILES = 2000  # whose texts are compared in one commit
_MOST_VERSIONS = 300  # of one file, that are searched for an anchor
_AS_GOOD = 0.9


class Renames:
    def __init__(self, commits: Commits) -> None:
        self._commits = commits
        self._sections = lru_cache(maxsize=2 * _MOST_VERSIONS)(lambda blob: sections_in(commits.text(blob)))
        self._gains = lru_cache(maxsize=8)(self._gains_in)
        self._counterpart = cache(self._counterpart_of)
        self.section = cache(self._section)

    def _changes(self, path: str) -> Iterator[tuple[int, str, str]]:
        return ((number, *self._commits.all[number][path]) for number in self._commits.changing.get(path, ()))

    def exists(self, path: str) -> bool:
        return path in self._commits.changing and all(new for _, _, new in islice(self._changes(path), 1))

    def file(self, path: str) -> str | None:
        """Its path today, or None if it was deleted."""
        seen: list[str | None] = [None]
        while path in self._commits.changing and not self.exists(path):
            seen.append(path)
            if (found := self._counterpart(self._commits.changing[path][0], path, _NEW)) in seen:
                return None
            path = found or ""
        return path if self.exists(path) else None

    def earlier(self, path: str) -> Iterator[tuple[str, str]]:
        """The paths that a file had before, newest first, each with its last blob there."""
        after = -1
        while added := [number for number, old, _ in self._changes(path) if number > after and not old]:
            after = added[0]
            if path := self._counterpart(after, path, _OLD) or "":
                yield path, self._commits.all[after][path].old

    def _section(self, path: str, key: str, before: int = -1) -> tuple[str, Section] | set[str] | None:
        """The file and the section that the anchor's section is today.

        If it was deleted, the keys of the sections that were beside it. None if the file never had it.
        """
        for number, old, _ in islice(self._changes(path), _MOST_VERSIONS if is_page(path) else 0):
            if 0 <= before <= number:
                break
            new = self._sections(self._commits.all[number][path].new)
            if kept := next((one for one in new if one.has(key)), None):
                return path, kept
            places = [place for place, one in enumerate(self._sections(old)) if one.has(key)]
            if places and (found := self._next_section(number, path, places[0])):
                later = self.section(found[0], found[1].key, number) if number else None
                return found if later is None else later
            if places:
                return {one.key for one in self._sections(old)}
        return None

    def _next_section(self, number: int, path: str, place: int) -> tuple[str, Section] | None:
        commit = self._commits.all[number]
        old = self._sections(commit[path].old)

        def in_file(other: str | None) -> tuple[str, Section] | None:
            earlier, new = map(self._sections, commit.get(other or "", ("", "")))
            return (other, found) if other and (found := successor(place, old, new, [*earlier, *old])) else None

        same_file = path if commit[path].new else self._counterpart(number, path, _NEW)
        return in_file(same_file) or in_file(self._gainer(number, path, _NEW, phrases_in(old[place].body)))

    def _counterpart_of(self, number: int, path: str, side: int) -> str | None:
        """The file that has a deleted file's text after the commit, or that had an added file's text before it."""
        commit = self._commits.all[number]
        blob = commit[path][1 - side]
        text = self._commits.text(blob)
        if same := [other for other, change in commit.items() if change[side] == blob and not change[1 - side]]:
            return _nearest(path, same if text.strip() else [one for one in same if _name(one) == _name(path)])
        return self._gainer(number, path, side, phrases_in(text))

    def _gainer(self, number: int, path: str, side: int, phrases: set[str]) -> str | None:
        gains, weights = self._gains(number, side, _kind(path)), Counter[str]()
        for phrase in phrases:
            for other in gains.get(phrase, ()):
                weights[other] += len(phrase)
        whole, best = weight_of(phrases), max(weights.values(), default=0)
        needed = {other: whole * (SOME if _name(other) == _name(path) else MOST) for other in weights if other != path}
        return _nearest(
            path, [other for other, least in needed.items() if weights[other] >= max(least, best * _AS_GOOD)]
        )

    def _gains_in(self, number: int, side: int, kind: str) -> dict[str, list[str]]:
        """By phrase, the files that have it on only that side of the commit."""
        changes = {path: one for path, one in self._commits.all[number].items() if one[side] and _kind(path) == kind}
        gains = defaultdict(list)
        for path, change in changes.items() if len(changes) <= _MOST_FILES else ():
            for phrase in phrases_in(self._commits.text(change[side])) - phrases_in(
                self._commits.text(change[1 - side])
            ):
                gains[phrase].append(path)
        return gains


def _kind(path: str) -> str:
    return "page" if is_page(path) else posixpath.splitext(path)[1]


def _name(path: str) -> str:
    return posixpath.basename(loose(path))


def _nearest(path: str, others: list[str]) -> str | None:
    """Of several copies, the one whose path starts, and then ends, most like the old one. None if they tie."""
    names = path.split("/")

    def nearness(other: str) -> list[int]:
        return [len(commonprefix([names[::step], other.split("/")[::step]])) for step in (1, -1)]  # noqa: RUF071

    ranked = sorted(others, key=nearness, reverse=True)
    return ranked[0] if ranked and (len(ranked) == 1 or nearness(ranked[0]) > nearness(ranked[1])) else None
