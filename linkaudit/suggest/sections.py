"""The sections of a Markdown or HTML text, and the words of their headings."""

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


def key_of(name: str) -> str:
    """The same for a heading and for each generator's anchor of it."""
    return re.sub(r"[\W_]+", "", name.casefold())


def words_in(text: str) -> set[str]:
    """A plural counts as its singular."""
    return {word.removesuffix("s") if len(word) > 3 else word for word in re.findall(r"[^\W_]+", text.lower())}


def only(items: Collection[_T]) -> _T | None:
    return next(iter(items)) if len(items) == 1 else None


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
