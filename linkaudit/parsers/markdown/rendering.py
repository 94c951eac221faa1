"""Markdown as an HTML tree, whose links keep the address as written and its line."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import pyromark
from pyromark import Options
from pyromark.event import BrokenLink

from linkaudit.core.flags import LinkKind
from linkaudit.core.limits import MIB
from linkaudit.core.models import Link
from linkaudit.core.text import BARE_URL, bare_length
from linkaudit.parsers.html.links import links_in
from linkaudit.parsers.html.page import parse

_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_MATH
# GFM shows these tags as text. A script or a style that starts a line is a block, and is removed whole.
_SHOWN_AS_TEXT = "title|textarea|xmp|iframe|noembed|noframes|plaintext"
_FILTERED_TAG = re.compile(rf"<(?=/?(?:{_SHOWN_AS_TEXT})[\s/>]|(?<=.<)(?:script|style)[\s/>])", re.I)
# Markdown nests these to any depth, and parsing that takes quadratic time. They are made void elements.
_NESTING_TAG = re.compile(r"</?(?:blockquote|em|strong|del)(?=[\s>])")
# Rendering loses lines and finds no bare URL, so whatever may be an address gets a mark that holds a number.
# Each branch starts with a literal, which halves the time. So a definition needs its newline, which no "=" may take.
_LINE_START = r"\n[ \t>*+\d.)-]*+\["
_GAP = r"[ \t]*+(?:\n[ \t>]*+)?+<?+(?=\S)"
_BEFORE_ADDRESS = re.compile(
    rf"""\]\({_GAP}|{_LINE_START}(?!\^)(?:[^\[\]\\]|\\.)++\]:{_GAP}|<|http|www\."""
    rf"""|=(?![\s"']*{_LINE_START})\s*+["']?+\s*+(?=[^"'>\s])"""
)
_ATTRIBUTE = re.compile(r"\s(?i:href|src|srcset|poster|data)\s*+\Z")
_URL = re.compile(rf"<([a-zA-Z][\w+.-]++:[^\s<>]*+)>|(?<!<)({BARE_URL})(?![^\[\]\n]{{0,200}}+\])")
_MARK = re.compile("\ue000(\\d{1,9})\ue001")
# These are replaced by private-use characters in a template, and the renderer's own %XX are told from the author's.
HIDDEN = {ord(character): 0xE010 + index for index, character in enumerate("% \"'<>()|")}
_SHOWN = {hidden: character for character, hidden in HIDDEN.items()}
_NOT_A_REFERENCE = re.compile(rb"[\w\])\\]|.?\[\d*\]|.*\]\[.*\][(\[]$|.*(?:\[\^|<)", re.S)  # such as a[i][j] and [1][2]


class Rendering:
    def __init__(self, text: str, is_smart: bool = False) -> None:
        self.undefined: list[Link] = []  # references that have no definition
        self._marks: list[tuple[int, str | None]] = []  # the line of each, and the URL if it has no other markup
        self._line = self._position = 0
        text = _BEFORE_ADDRESS.sub(self._marked, f"\n{text}")[1:].replace("%", "\ue010")
        # The parser stops expanding references once they add up to the text's length, so the text is made longer.
        definitions = pyromark.reference_definitions(text, options=_OPTIONS).values()
        longest = max((len(f"{one['dest']}{one['title']}".encode()) for one in definitions), default=0)
        self._source, self._line, self._position = text.encode(), 1, 0
        text += "\n\n".ljust(min(longest * text.count("]"), 32 * MIB))
        options = _OPTIONS | Options.ENABLE_SMART_PUNCTUATION if is_smart else _OPTIONS
        page = pyromark.html(text, options=options, broken_link_callback=self._note_undefined)
        page = _NESTING_TAG.sub("<wbr", _FILTERED_TAG.sub("&lt;", page))
        self._tree = parse(page.encode(), "utf-8").remove("script, style")
        self.headings = [_plain(heading.text) for heading in self._tree.select("h1, h2, h3, h4, h5, h6")]

    def _marked(self, start: re.Match[str]) -> str:
        text, at, first = start.string, start.start(), start[0][0]
        url = _URL.match(text, at) if first in "<hw" else None
        if not (url or first in "]\n" or (first == "=" and _ATTRIBUTE.search(text, max(at - 40, 0), at))):
            return start[0]
        self._line += text.count("\n", self._position, start.end())
        self._position, mark = start.end(), f"\ue000{len(self._marks)}\ue001"
        self._marks.append((self._line, url and (url[1] or url[2][: bare_length(url[2])])))
        return mark + start[0] if url else start[0] + mark

    def _note_undefined(self, link: BrokenLink) -> None:
        start, end = link["span"]["start"], link["span"]["end"]
        if link["link_type"] != "Shortcut" and not _NOT_A_REFERENCE.match(self._source[max(start - 1, 0) : end + 1]):
            self._line += self._source.count(b"\n", self._position, start)
            self._position = max(self._position, start)
            self.undefined.append(Link(f"[{_plain(link['reference'])}]", LinkKind.PAGE, "reference", self._line))

    def values(self, selector: str, attribute: str) -> list[str]:
        return [_plain(element.attr(attribute) or "") for element in self._tree.select(selector)]

    def take_links(self) -> Iterator[Link]:
        """It removes them from the tree. A srcset has one mark for all its addresses, and a style has none."""
        line = 0
        for href, kind, element, _, text in links_in(self._tree):
            own = self._marks_in(href := unquote(href))
            line, href = own[0][0] if own else line, _plain(href)
            if (own or element in ("img", "source")) and (element == "a" or href[:1] not in ("", "#")):
                yield Link(href, kind, element, line, _plain(text))
        for line, url in self._marks_in(self._tree.remove("a[href], code, pre, .math").text):
            if url:
                yield Link("http://" * url.startswith("www.") + _plain(url), LinkKind.PAGE, "a", line, _plain(url))

    def _marks_in(self, text: str) -> list[tuple[int, str | None]]:
        return [self._marks[number] for number in map(int, _MARK.findall(text)) if number < len(self._marks)]


def _plain(text: str) -> str:
    return text if text.isascii() else _MARK.sub("", text).translate(_SHOWN)
