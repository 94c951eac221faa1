"""What is read from a source file."""

import re
from typing import NamedTuple

from linkaudit.suggest.sections import key_of


class WrittenLink(NamedTuple):
    start: int  # of the address in the text. Links that use one reference definition share it
    end: int
    href: str  # the address with its escapes undone
    text: str | None  # as `letters_of` gives it; None if only the build knows
    in_attribute: bool = False  # of an HTML tag
    is_argument: bool = False  # of a shortcode, a role or a template function, which makes the href from it
    is_definition: bool = False  # any number of links may refer to it by name
    is_doubtful: bool = False  # it is a link in some dialects, and code in others
    role: str = ""  # such as doc, xref or image


class Source(NamedTuple):
    links: list[WrittenLink]
    title: str = ""
    headings: tuple[str, ...] = ()


def letters_of(text: str, length: int = 80) -> str:
    """The same for a text before and after markup, smart quotes or slugification."""
    return key_of(text)[:length]


def blanked(text: str) -> str:
    """Spaces in place of the text, so that what follows keeps its position."""
    return re.sub(r"[^\n]", " ", text)
