"""The sections of a Markdown or HTML text, and which section one became in the next version."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")
_HEADING = re.compile(  # each branch starts with a literal, for speed
    r"\n(?:[ \t]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:\n[ \t]*+(?P=fence)|\Z)|(?<=\A\n)---(?=\s).*?\n---"
    r"|[ >]{0,4}\#{1,6}[ \t]++([^\n]++)|(?<=\n\n)(\w[^\n]*+)\n[-=~^]{3,}+[ \t]*+$)|<(h[1-6]\b.{0,500}?</h[1-6]>)",
    re.M | re.S,
)
_ID = re.compile(r"""(?:[{[][:/* ]{0,4}\#|<\w[^<>]{0,200}?\s(?:id|name)=["']?)([\w.:-]++)""")
_MARKUP = re.compile(r"`([^`]*+)`|\]\([^()]*+\)|<[^<>]*+>|\{[:/* ]*+\#[^{}]*+\}|[*\[\]]")
_LEVEL = re.compile(r"#+(?=[ \t])|<h[1-6]|(?<=\n).")
_PHRASE = re.compile(r"\w[\w ]{2,}\w")
SHORTEST_TEXT = 20  # characters. Two shorter texts may well be the same by chance
_FEWEST_SECTIONS = 3  # fewer may well have the same outline by chance
MOST, SOME = 0.5, 0.2  # shares of a text


def key_of(name: str) -> str:
    """The same for a heading and for each generator's anchor of it."""
    return re.sub(r"[\W_]+", "", name.casefold())


def words_in(text: str) -> set[str]:
    """A plural counts as its singular."""
    return {word.removesuffix("s") if len(word) > 3 else word for word in re.findall(r"[^\W_]+", text.lower())}


def only(items: Collection[_T]) -> _T | None:
    return next(iter(items)) if len(items) == 1 else None


def phrases_in(text: str) -> set[str]:
    """Unlike lines, these stay the same when a paragraph is wrapped again."""
    return set(_PHRASE.findall(" ".join(re.sub(r"\n\s*\n", ".", text).split())))


def share_of(phrases: set[str], others: set[str]) -> float:
    """How much of a text is in another."""
    return sum(map(len, phrases & others)) / max(sum(map(len, phrases)), SHORTEST_TEXT)


class Section(NamedTuple):
    heading: str
    key: str  # of its heading, with a number if that is repeated
    ids: list[str]  # those that its author gave it
    body: str
    level: str  # its markup, such as ## or <h2

    def has(self, key: str) -> bool:
        return key == self.key or key in map(key_of, self.ids)


def sections_in(text: str) -> list[Section]:
    text = "\n" + text.replace("\r\n", "\n")
    headings = [one for one in _HEADING.finditer(text) if (one.lastindex or 0) > 1]
    sections, seen = [], Counter[str]()
    for match, end in zip(headings, [*(one.start() for one in headings[1:]), len(text)], strict=False):
        written = "<" * (match[0][0] == "<") + match[match.lastindex or 0]
        key = key_of(heading := _MARKUP.sub(r"\1", written).strip(" \t\n#"))
        body, level = text[match.end() : end].rstrip(), _LEVEL.findall(match[0].lstrip("\n"))[0]
        sections.append(Section(heading, f"{key}{seen[key] or ''}", _ID.findall(written), body, level))
        seen[key] += 1
    return sections


def successor(place: int, old: list[Section], new: list[Section], earlier: list[Section]) -> Section | None:
    """The one among `new` that `old[place]` became. `earlier` are the sections that the file of `new` had before."""
    section, phrases, words = old[place], phrases_in(old[place].body), words_in(old[place].heading)
    others = {one.key for one in earlier if one.heading != section.heading}
    candidates = [(index, one) for index, one in enumerate(new) if one.key not in others]
    # Part of its text may have gone under a new subheading, such as "Example".
    alike = [(index, one) for index, one in candidates if len(words & words_in(one.heading)) > MOST * len(words)]
    scores = {}
    for index, one in alike or candidates:
        share = share_of(phrases, own := phrases_in(one.body))
        follows, precedes = (_are_same(old, place + step, new, index + step) for step in (-1, 1))
        is_shortened = share_of(own, phrases) >= MOST
        is_in_place = (follows or precedes) and (share >= SOME or is_shortened) if phrases or own else precedes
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
