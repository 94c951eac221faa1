"""Marks in a file that ask for links not to be checked."""

import html
import re

from linkaudit import data
from linkaudit.core.flags import Markup
from linkaudit.core.models import Link


def may_have_marks(body: bytes) -> bool:
    """A regex would take ten times as long."""
    return b"linkaudit-ignore" in body or b"markdown-link-check-" in body or b"data-proofer-ignore" in body


def with_marks(links: list[Link], text: str) -> list[Link]:
    """A comment marks whole lines, and an attribute the addresses in its element."""
    marked, line, position = set[tuple[int, str]](), 1, 0
    for mark in re.finditer(data.load("sources")["ignore_marks"], text):
        line += text.count("\n", position, position := mark.start())
        for number, part in enumerate(html.unescape(mark[0]).split("\n") if not mark["code"] else (), line):
            marked.update((number, word) for word in (re.findall(r"""[^\s"'<>()\\]+""", part) if mark["tag"] else [""]))
    are_marked = ((link, (link.line, "") in marked or (link.line, link.href) in marked) for link in links)
    return [link._replace(kind=link.kind | Markup.IGNORED * is_marked) for link, is_marked in are_marked]
