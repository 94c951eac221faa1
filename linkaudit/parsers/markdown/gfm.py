"""Parsing GitHub Flavored Markdown. It is rendered as HTML, and the links are those of that page."""

import re
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from html import escape

import comrak

from linkaudit import data
from linkaudit.core.models import Document, Link, LinkKind, PageFeatures
from linkaudit.core.text import folded
from linkaudit.local.front_matter import FRONT_MATTER
from linkaudit.local.generators import Generator
from linkaudit.local.repository import BUILD_ADDS_ANCHORS, BUILT, line_count_of
from linkaudit.parsers.html.links import links_in
from linkaudit.parsers.html.page import parse
from linkaudit.parsers.markdown.slugs import slugs_of

_EXTENSIONS = ("autolink", "footnotes", "math_dollars", "strikethrough")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
# GFM shows these tags as text. comrak's own filter takes quadratic time in a long block of HTML.
_FILTERED_TAG = re.compile(r"<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])", re.I)
# Markdown nests these to any depth, and parsing that takes quadratic time. They are made void elements.
_NESTING_TAG = re.compile(r"</?(?:blockquote|em|strong|del)(?=[\s>])")
_NEWLINE = re.compile(r"\r\n?")
_MDX_COMMENT = re.compile(r"\{/\*(?! *#[\w-]+ *\*/)(?:(?!\*/|\{/\*).)*+\*/\}", re.S)

# Rendering loses lines, so each address is given its own as a prefix, between two private-use characters.
_LINE = re.compile("\ue000(\\d{1,9})\ue001")
_HTML_ADDRESS = re.compile(r"""\s(?:href|src|srcset|poster|data)\s*+=\s*+["']?+\s*+(?=[^"'>\s])""", re.I)
_RENDERED_ADDRESS = re.compile(r'data-sourcepos="(\d+):\d+-(\d+):\d+" (href|src)="(\d+)"(?=(?:>([^<]+))?)')
_DESTINATION = re.compile(r"\](?:\(|(:))[\s>]*+<?(?=([^\s>)]{0,500}))")
_LINES_SEARCHED, _LONGEST_SEARCHED = 50, 10_000
_EMPTY_CELLS = 200_000
_DESTINATION_START = re.compile(r"[^\s>)]{0,500}")

_ID = r"\{(?::|/\*)?[^{}#\n]{0,100}#([\w.:\\-]+)[^{}\n]{0,200}\}"
_ID_ANYWHERE = re.compile(rf"{_ID}|\n(?:\(([^\s()]+)\)=|[ \t]*+:(?:name|label):[ \t]*(\S+))")
_ID_AT_END = re.compile(rf"{_ID}\s*$")
_ATTRIBUTES = re.compile(r"\{[^{}]*\}\s*$")
_ICON = re.compile(r":[a-z][\w+-]*:")


def read_markdown(text: str, generator: Generator | None = None, is_mdx: bool = False) -> Document:
    """Each link has its address as written, and the line that holds it: for a reference, that of its definition."""
    text = _NEWLINE.sub("\n", text)
    anchors = [line_count_of(text)]
    if front_matter := FRONT_MATTER.match(text):
        text = _blank(front_matter) + text[front_matter.end() :]
    if is_mdx:
        text = _MDX_COMMENT.sub(_blank, text)
    if generator:
        text = generator.rewritten(text, "rewrites")
    tree = parse(_rendered(text).encode(), "utf-8")
    tree.remove(":is(code, pre) a[data-bare]")
    headings = [_LINE.sub("", heading.text) for heading in tree.select(_HEADINGS)]
    anchors += slugs_of(headings, "github")
    anchors += (own[1] for own in map(_ID_AT_END.search, headings) if own)
    anchors += (element.attr("id") or "" for element in tree.select("[id]"))
    anchors += (element.attr("name") or "" for element in tree.select("[name]"))
    if generator:
        anchors += _built_anchors(text, headings, generator)
    title = folded(headings[0]) if headings else ""
    features = PageFeatures(title, title, len(text), zlib.crc32(text.encode()))
    return Document("page", list(_with_lines(links_in(tree))), list(dict.fromkeys(anchors)), features)


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _numbered(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match, with the line on which it ends."""
    line, position = 1, 0
    for match in pattern.finditer(text):
        line += text.count("\n", position, position := match.end())
        yield line, match


def _rendered(text: str, is_smart: bool = False) -> str:
    parts, position = [], 0
    for line, start in _numbered(_HTML_ADDRESS, text) if "<" in text else ():
        parts += [text[position : (position := start.end())], f"\ue000{line}\ue001"]
    marked = "".join(parts) + text[position:]
    destinations = _Destinations(text)
    extensions, parsing, rendering = comrak.ExtensionOptions(), comrak.ParseOptions(), comrak.RenderOptions()
    parsing.smart = is_smart
    for name in _EXTENSIONS:
        setattr(extensions, name, True)
    extensions.table = _cells_in(text) < len(text) + _EMPTY_CELLS
    extensions.link_url_rewriter = extensions.image_url_rewriter = destinations.add
    rendering.sourcepos = rendering.unsafe_ = True
    page = _FILTERED_TAG.sub("&lt;", comrak.render_markdown(marked, extensions, parsing, rendering))
    return _RENDERED_ADDRESS.sub(destinations.attribute, _NESTING_TAG.sub("<wbr", page))


def _cells_in(text: str) -> int:
    """At most. Each row of a table is filled to the width of its header, so a small file can make millions."""
    blocks = (block.split("\n") for block in text.split("\n\n") if "|" in block)
    return sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)


class _Destinations:
    """comrak would percent-encode each one, so it is given a number to render in its place."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._hrefs: list[str] = []
        self._inline: defaultdict[str, list[int]] = defaultdict(list)
        self._defined: dict[str, int] = {}
        for line, match in _numbered(_DESTINATION, text):
            if match[1]:
                self._defined.setdefault(match[2], line)
            else:
                self._inline[match[2]].append(line)

    def _line_with(self, address: str, first: int) -> int:
        lines = enumerate(self._lines[first - 1 : first + _LINES_SEARCHED], first)
        return next((number for number, line in lines if len(line) > _LONGEST_SEARCHED or address in line), first)

    def add(self, href: str) -> str:
        self._hrefs.append(href)
        return str(len(self._hrefs) - 1)

    def attribute(self, match: re.Match[str]) -> str:
        first, last, href = int(match[1]), int(match[2]), self._hrefs[int(match[4])]
        key = (_DESTINATION_START.match(href) or [""])[0]
        lines = self._inline.get(key, [])
        inline = lines[index] if (index := bisect_left(lines, first)) < len(lines) else None
        is_within = inline is not None and inline <= last
        is_bare = not is_within and escape(href, quote=False) in (match[5], f"http://{match[5]}", f"mailto:{match[5]}")
        # comrak's lines are too low after a definition or a destination that spans lines, in the same paragraph.
        if is_bare:
            line = self._line_with(href.removeprefix("http://").removeprefix("mailto:"), first)
        else:
            line = (inline if is_within else self._defined.get(key) or inline) or first
        return f'{"data-bare " * is_bare}{match[3]}="\ue000{line}\ue001{escape(href)}"'


def _with_lines(links: list[Link]) -> Iterator[Link]:
    """Links with no line were made by the renderer, or are in a style. A srcset has one for all its addresses."""
    line, file_page = 0, re.compile(data.load("markdown")["file_page"])
    for href, kind, element, _, text in links:
        if own := _LINE.match(href):
            line, href = int(own[1]), href[own.end() :]
        if (own or element in ("img", "source")) and (element == "a" or href[:1] not in ("", "#")):
            kind = LinkKind.RESOURCE if element == "img" and file_page.match(href) else kind
            yield Link(href, kind, element, line, _LINE.sub("", text))


def _built_anchors(text: str, headings: list[str], generator: Generator) -> Iterator[str]:
    yield BUILT
    lines = f"\n{text}"  # both patterns find the start of a line by its newline
    if not text.strip() or re.search(data.load("markdown")["includes"], lines):  # an empty page is filled by its layout
        yield BUILD_ADDS_ANCHORS
    yield from (match[match.lastindex or 0].replace("\\", "") for match in _ID_ANYWHERE.finditer(lines))
    variants = [headings, [_ICON.sub("", heading) for heading in headings]]
    if "smart_dashes" in generator.traits and any("--" in heading for heading in headings):
        variants.append([one.text for one in parse(_rendered(text, is_smart=True).encode(), "utf-8").select(_HEADINGS)])
    for variant in dict.fromkeys(map(tuple, variants)):
        plain = [_ATTRIBUTES.sub("", heading) for heading in variant if not _ID_AT_END.search(heading)]
        for style in generator.slugs:
            yield from slugs_of(plain, style)
