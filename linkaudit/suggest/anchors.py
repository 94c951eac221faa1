"""The anchor of a page that a missing one was meant to be."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from linkaudit.checks.anchors import fragments
from linkaudit.parsers.markdown.slugs import slugs_of
from linkaudit.suggest.pages import Match, corrects, is_swap, nearest
from linkaudit.suggest.sections import Section, key_of, only, words_in

_ENDING = re.compile(r"\.(?:html|md)$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _loose(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


class _Index:
    """The keys of sections by their terms, as a page may have thousands of sections and of missing anchors."""

    def __init__(self, terms: Mapping[str, Iterable[str]]) -> None:
        self._keys: dict[str, set[str]] = defaultdict(set)
        for key, own in terms.items():
            for term in own:
                self._keys[term].add(key)

    def with_all(self, *terms: str) -> set[str]:
        found = sorted((self._keys.get(term, set()) for term in terms), key=len)
        return set.intersection(*found) if found else set()


class Anchors:
    def __init__(self, anchors: set[str], sections: Sequence[Section] = (), style: str = "github") -> None:
        """`sections` are those of the page's file, if there is one, and `style` is that of its slugs."""
        self._anchors = anchors
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for anchor in sorted(anchors):  # so that each run suggests the same of two spellings
            self._by_key[key_of(anchor)].append(anchor)
        slugs = slugs_of((one.heading for one in sections), style)
        named = ((one, self._first([*one.ids, slug], one.key)) for one, slug in zip(sections, slugs, strict=True))
        self._sections = {one.key: (one.heading, anchor) for one, anchor in named if anchor}
        self.title_key = next((one.key for one in sections[:1] if one.level in ("#", "=", "<h1")), None)
        self._spellings = {_loose(one): key for key, same in self._by_key.items() for one in same}

    def __contains__(self, name: str) -> bool:
        return fragments.is_present_with_prefix(name, self._anchors) or re.match(r"L\d", name) is not None

    def _first(self, names: list[str], key: str) -> str | None:
        return next((name for name in names if name in self._anchors), None) or only(self._by_key.get(key, ()))

    def of_key(self, key: str) -> str | None:
        return self._sections[key][1] if key in self._sections else only(self._by_key.get(key, ()))

    def respelled(self, name: str) -> str | None:
        """The same but for letter case and separators, which matter only between digits."""
        anchor = self.of_key(key_of(name)) if key_of(name) else None
        return anchor if anchor and re.findall(r"\d+", anchor) == re.findall(r"\d+", name) else None

    @cached_property
    def _headings(self) -> dict[str, tuple[str, str]]:
        return self._sections or {key: (same[0], same[0]) for key, same in self._by_key.items()}

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        return {key: words_in(f"{heading} {anchor}") for key, (heading, anchor) in self._headings.items()}

    @cached_property
    def _indexes(self) -> tuple[_Index, _Index, _Index, _Index]:
        headings = [(key, heading) for key, (heading, _) in self._headings.items()]
        # A link to any section may have the page's title as its text.
        texts = _Index({key: [key_of(heading)] for key, heading in headings[bool(self._sections) :]})
        # An anchor may name a function without its parameters.
        names = _Index({key: [key_of(heading.partition("(")[0])] for key, heading in headings})
        humps = _Index({key: words_in(_HUMP.sub(" ", heading)) for key, heading in headings})
        return texts, names, _Index(self._words), humps

    def by_words(self, name: str, text: str, others: Collection[str]) -> Match | None:
        """By the link's text, and then by the words of its anchor. The sections in `others` are only guesses."""
        texts, names, all_words, humps = self._indexes
        words, in_each = words_in(_ENDING.sub("", name)), self._words
        by_text, by_name = texts.with_all(key_of(text)), names.with_all(key_of(name))
        with_words = all_words.with_all(*words) or humps.with_all(*words)
        # Several words are enough to choose the heading that the others only add to.
        shortest = min(map(in_each.__getitem__, sorted(with_words)), key=len, default=words)
        if shortest == words or (len(words) > 2 and all(shortest <= in_each[key] for key in with_words)):
            with_words = {key for key in with_words if in_each[key] == shortest}
        for keys in (by_text if text else (), *([by_name, with_words] if words else [])):
            if key := only(keys):
                return Match(self._headings[key][1], key not in others and (bool(self._sections) or keys is by_text))
        return None

    def nearest(self, name: str, text: str = "") -> Match | None:
        """A typo has evidence if the link's `text` has the right word."""
        near = nearest(_loose(name), self._spellings)
        anchor = near and self.of_key(self._spellings[near])
        return Match(anchor, is_swap(_loose(name), near) or corrects(text, name, near)) if near and anchor else None
