"""Following a file or a section through history: it became whatever gained its text in the commit that removed it."""

import posixpath
import re
import sys
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, islice
from os.path import commonprefix

from linkaudit.local.commits import Commits, is_page
from linkaudit.suggest.pages import crosses_editions, is_in_other_package, loose
from linkaudit.suggest.sections import Section, only, sections_in, words_in

_OLD, _NEW = 0, 1
_MOST_FILES = 2000  # whose texts are compared in one commit
_MOST_VERSIONS = 300  # of one file, that are searched for an anchor
_NEIGHBOURS = 8  # files that show what a file's template is
_PHRASE = re.compile(r"\w[\w ]{2,}\w")
SHORTEST_TEXT = 20  # characters. Two shorter texts may well be the same by chance
_FEWEST_SECTIONS = 3  # fewer may well have the same outline by chance
MOST, SOME = 0.5, 0.2  # shares of a text
_AS_GOOD = 0.9
_LANGUAGE = re.compile(r"(?<![^/])[a-z]{2}(?:[-_][A-Za-z]{2,4})?/|(?:\.[A-Za-z_-]+|[-_][a-zA-Z]{2})(?=\.\w+$)")

# A section's file and key today; or, if it was deleted, the keys of those that were beside it; or None if it never was.
Fate = tuple[str, str] | set[str] | None


class Renames:
    def __init__(self, commits: Commits) -> None:
        self._commits = commits
        self._sections = lru_cache(maxsize=2 * _MOST_VERSIONS)(lambda blob: sections_in(commits.text(blob)))
        self._sections_today = lru_cache(8)(lambda path: sections_in(commits.text_today(path)))
        self._phrases = lru_cache(maxsize=256)(lambda blob: phrases_in(commits.text(blob)))
        self._template = lru_cache(64)(lambda blob: repeated(phrases_in(one.body) for one in self._sections(blob)))
        self._hash_lines = cache(lambda blob: commits.text(blob).count("\n#"))
        self._gains = lru_cache(maxsize=8)(self._gains_in)
        self._counterpart = cache(self._counterpart_of)
        self._paths = sorted(commits.changing)
        self._copy = cache(self._copy_of)
        self.anchor = cache(self._anchor)

    def _changes(self, path: str) -> Iterator[tuple[int, str, str]]:
        return ((number, *self._commits.all[number][path]) for number in self._commits.changing.get(path, ()))

    def exists(self, path: str) -> bool:
        return path in self._commits.changing and all(new for _, _, new in islice(self._changes(path), 1))

    def file(self, path: str) -> str | None:
        """Its path today, or None if it was deleted."""
        seen = {""}
        while not self.exists(path) and path not in seen:
            seen.add(path)
            path = self._next_file(path) or ""
        return None if path in seen else path

    def _next_file(self, path: str) -> str | None:
        number, blob, _ = next(self._changes(path))
        other = self._counterpart(number, path, _NEW)
        is_merged = other and self._commits.all[number][other].old and self._sections(blob)
        if is_merged and (section := self._next_section(number, path, 0)):
            fate = self._section(*section, number) or section
            return fate[0] if isinstance(fate, tuple) else None
        return other or self._copy(path)

    def _copy_of(self, path: str) -> str | None:
        """The file that began as a copy of this one, in a commit before the one that deleted it."""
        blobs, numbers = {old for _, old, _ in self._changes(path)}, self._commits.changing[path]
        born = next((number for number, old, _ in self._changes(path) if not old), None)
        changes = (change for commit in self._commits.all[numbers[0] + 1 : born] for change in commit.items())
        copy = only({one for one, (old, new) in changes if not old and new in blobs})
        if not copy or _LANGUAGE.findall(copy) != _LANGUAGE.findall(path) or crosses_editions(path, copy):
            return None
        # A copy may be only the start of another page.
        own = self._own_phrases(numbers[0], path, _OLD, copy)
        has_text = share_of(own, phrases_in(self._commits.text_today(copy))) >= MOST
        return copy if has_text and not is_in_other_package(self._commits.root, copy, path) else None

    def folder(self, path: str) -> str | None:
        """The folder that most of the last files of a deleted one are in today."""
        under = self._paths[bisect(self._paths, path) : bisect(self._paths, path + chr(sys.maxunicode))]
        last = {one: number for one in under for number in self._commits.changing[one][:1]}
        newest = min(last.values(), default=0)
        ends = [one.removeprefix(path) for one in last if last[one] == newest][:_MOST_VERSIONS]
        today = {end: self.file(path + end) or "" for end in ends}
        moves = Counter(new.removesuffix(end) for end, new in today.items() if new.endswith(f"/{end}"))
        return next((new for new in moves if new != path and moves[new] > MOST * len(ends)), None)

    def translated(self, path: str, key: str) -> tuple[str, str] | None:
        """For an anchor that a translation's original has or had."""
        parts = _LANGUAGE.finditer(path)
        originals = (path[: part.start()] + default + path[part.end() :] for part in parts for default in ("", "en/"))
        for original in (one for one in originals if one != path and self.exists(one)):
            own, hash_lines = self._sections_today(path), self._commits.text_today(path).count("\n#")
            blobs = (old for _, old, _ in islice(self._changes(original), _MOST_VERSIONS))
            alike = (blob for blob in blobs if self._hash_lines(blob) == hash_lines)  # quicker than parsing
            for sections in chain([self._sections_today(original)], map(self._sections, alike)):
                if found := translation_of(key, sections, own):
                    return path, found.key
        return None

    def earlier(self, path: str) -> Iterator[tuple[str, str]]:
        """The paths that a file had before, newest first, each with its last blob there."""
        after = -1
        while added := [number for number, old, _ in self._changes(path) if number > after and not old]:
            after = added[0]
            if path := self._counterpart(after, path, _OLD) or "":
                yield path, self._commits.all[after][path].old

    def _anchor(self, path: str, key: str) -> Fate:
        """For an anchor that the file had under any of its names."""
        for name in chain([path], (earlier for earlier, _ in self.earlier(path))):
            if fate := self._section(name, key, len(self._commits.all)):
                # Of a page that this one was split from, only the sections that came here count.
                is_split = name != path and self.exists(name)
                return None if is_split and isinstance(fate, tuple) and fate[0] != self.file(path) else fate
        return None

    def _section(self, path: str, key: str, since: int) -> Fate:
        changes = islice(self._changes(path), _MOST_VERSIONS if is_page(path) else 0)
        for number, old, new in (one for one in changes if one[0] < since):
            if kept := next((one for one in self._sections(new) if one.has(key)), None):
                return path, kept.key
            for place in (place for place, one in enumerate(self._sections(old)) if one.has(key)):
                found = self._next_section(number, path, place)
                return (self._section(*found, number) or found) if found else {one.key for one in self._sections(old)}
        return None

    def _next_section(self, number: int, path: str, place: int) -> tuple[str, str] | None:
        """The one in its place, unless that kept little of its text, and another file gained most of it."""
        commit = self._commits.all[number]
        phrases = phrases_in((old := self._sections(commit[path].old))[place].body)

        def in_file(other: str | None) -> tuple[str, Section] | None:
            before, after = commit.get(other or "", ("", ""))
            earlier, new = self._sections(before), self._sections(after)
            found = successor(place, old, new, earlier + old, self._template(commit[path].old) | self._template(after))
            return (other, found) if other and found else None

        found = in_file(path if commit[path].new else self._counterpart(number, path, _NEW))
        if not found or share_of(phrases, phrases_in(found[1].body)) < MOST:
            found = in_file(self._gainer(number, path, _NEW, phrases)) or found
        return found and (found[0], found[1].key)

    def _counterpart_of(self, number: int, path: str, side: int) -> str | None:
        """The file that has a deleted file's text after the commit, or that had an added file's text before it."""
        commit = self._commits.all[number]
        blob = commit[path][1 - side]
        if same := [other for other, change in commit.items() if change[side] == blob and not change[1 - side]]:
            has_text = self._commits.text(blob).strip()
            return _nearest(path, same if has_text else [one for one in same if _is_named(one, path)])
        return self._gainer(number, path, side, self._own_phrases(number, path, 1 - side))

    def _own_phrases(self, number: int, path: str, side: int, copy: str = "") -> set[str]:
        """Of a file on that side of a commit, without those of its template. Generated pages share most of theirs."""
        at, reach = bisect(self._paths, path), 10 * _NEIGHBOURS
        near = sorted(range(max(at - reach, 0), min(at + reach, len(self._paths))), key=lambda index: abs(index - at))
        others = (one for one in map(self._paths.__getitem__, near) if one != copy and not _is_named(one, path))
        texts = (self._phrases_at(number, one, side) for one in others if _kind(one) == _kind(path))
        return self._phrases_at(number, path, side) - repeated(islice(filter(None, texts), _NEIGHBOURS))

    def _phrases_at(self, number: int, path: str, side: int) -> set[str]:
        later = [old for one, old, _ in self._changes(path) if one <= number - side]
        return self._phrases(later[-1]) if later else phrases_in(self._commits.text_today(path))

    def _gainer(self, number: int, path: str, side: int, phrases: set[str]) -> str | None:
        gains, weights = self._gains(number, side, _kind(path)), Counter[str]()
        for phrase in phrases:
            for other in gains.get(phrase, ()):
                weights[other] += len(phrase)
        whole, best = max(sum(map(len, phrases)), SHORTEST_TEXT), max(weights.values(), default=0)
        good = (one for one in weights if one != path and weights[one] >= best * _AS_GOOD)
        return _nearest(path, [one for one in good if weights[one] >= whole * (SOME if _is_named(one, path) else MOST)])

    def _gains_in(self, number: int, side: int, kind: str) -> dict[str, list[str]]:
        """By phrase, the files that have it on only that side of the commit."""
        changes = {path: one for path, one in self._commits.all[number].items() if one[side] and _kind(path) == kind}
        gains = defaultdict(list)
        for path, change in changes.items() if len(changes) <= _MOST_FILES else ():
            texts = list(map(self._phrases, change))
            for phrase in texts[side] - texts[1 - side]:
                gains[phrase].append(path)
        return gains


def _kind(path: str) -> str:
    return "page" if is_page(path) else posixpath.splitext(path)[1]


def _is_named(path: str, other: str) -> bool:
    return posixpath.basename(loose(path)) == posixpath.basename(loose(other))


def _nearest(path: str, others: list[str]) -> str | None:
    """Of several copies, the one whose path starts, and then ends, most like the old one. None if they tie."""
    names, ways = path.split("/"), (1, -1)
    nearness = {one: [len(commonprefix([names[::by], one.split("/")[::by]])) for by in ways] for one in others}  # noqa: RUF071
    best = max(nearness.values(), default=None)
    return only([one for one in others if nearness[one] == best])


def phrases_in(text: str) -> set[str]:
    """Unlike lines, these stay the same when a paragraph is wrapped again."""
    return set(_PHRASE.findall(" ".join(re.sub(r"\n\s*\n", ".", text).split())))


def repeated(groups: Iterable[Iterable[str]]) -> set[str]:
    """What several have shows nothing about any of them."""
    return {one for one, count in Counter(chain.from_iterable(groups)).items() if count > 1}


def share_of(phrases: set[str], others: set[str]) -> float:
    """How much of a text is in another."""
    return sum(map(len, phrases & others)) / max(sum(map(len, phrases)), SHORTEST_TEXT)


def successor(
    place: int, old: list[Section], new: list[Section], earlier: list[Section], template: set[str]
) -> Section | None:
    """The one among `new` that `old[place]` became. `earlier` are the sections that the file of `new` had before.

    `template` has the phrases that several sections share.
    """
    section, phrases, words = old[place], phrases_in(old[place].body) - template, words_in(old[place].heading)
    others = {one.key for one in earlier if one.heading != section.heading}
    candidates = [(index, one) for index, one in enumerate(new) if one.key not in others]
    # Part of its text may have gone under a new subheading, such as "Example".
    alike = [(index, one) for index, one in candidates if len(words & words_in(one.heading)) > MOST * len(words)]
    scores = {}
    for index, one in alike or candidates:
        share = share_of(phrases, own := phrases_in(one.body) - template)
        follows, precedes = (_are_same(old, place + step, new, index + step) for step in (-1, 1))
        is_shortened = share_of(own, phrases) >= MOST
        has_text = _PHRASE.search(section.body) or _PHRASE.search(one.body)
        is_in_place = (follows or precedes) and (share >= SOME or is_shortened) if has_text else precedes
        scores[index] = share + MOST * is_in_place + MOST * (one.heading == section.heading)
    best = max([MOST, *scores.values()])
    return only([new[index] for index in scores if scores[index] == best])


def translation_of(key: str, original: list[Section], translated: list[Section]) -> Section | None:
    """The section in the same place, if the outlines are the same and no untranslated heading has moved."""
    pairs, keys = list(zip(original, translated, strict=False)), {one.key for one in original}
    fit = (one.level == other.level and (one.key == other.key or other.key not in keys) for one, other in pairs)
    is_same = len(original) == len(translated) >= _FEWEST_SECTIONS and all(fit)
    return only([other for one, other in pairs if one.has(key)]) if is_same else None


def _are_same(old: list[Section], place: int, new: list[Section], index: int) -> bool:
    if not (0 <= place < len(old) and 0 <= index < len(new)):
        return not (0 <= place < len(old) or 0 <= index < len(new)) and len(old) == len(new)
    return old[place].key == new[index].key or (bool(old[place].body.strip()) and old[place].body == new[index].body)
