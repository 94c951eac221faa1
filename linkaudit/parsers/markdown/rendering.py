"""Markdown as just enough HTML to show its links, headings and ids. Each address starts with a mark of its line."""

import re
from bisect import bisect
from html import escape
from typing import Any

import pyromark
from pyromark import Options
from pyromark.event import BrokenLink

from linkaudit.parsers.bare_urls import BARE_URL, bare_length

LINE = re.compile("\ue000(\\d{1,9})\ue001")
_OPTIONS = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_MATH
_HTML_ADDRESS = re.compile(rb"""\s(?:href|src|srcset|poster|data)\s*+=\s*+["']?+\s*+(?=[^"'>\s])""", re.I)
# GFM shows these tags as text.
_FILTERED_TAG = re.compile(r"<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])", re.I)
_BARE_URL = re.compile(BARE_URL.encode())
_BEFORE_DESTINATION = re.compile(rb"[^\]]{0,20}\]\([\s>]*+|\[(?:[^\]\\]|\\.)*+\]:[\s>]*+", re.S)
_INDEXING = re.compile(rb"[\w\])\\]\[|.?\[\d*\]|.*\][(\[]$", re.S)  # a[i][j], citations, or text before a link


class Rendering:
    def __init__(self, text: str, is_smart: bool = False) -> None:
        self.footnotes: dict[str, None] = {}  # their labels, in the order of use
        self.undefined: list[tuple[str, int]] = []  # each reference that has no definition, and its line
        self._parts: list[str] = []
        self._read_to = 0
        source = text.encode(errors="replace")
        self._newlines = _newlines_in(source)
        self._source = _HTML_ADDRESS.sub(lambda start: start[0] + self._mark(start.end()).encode(), source)
        self._newlines = _newlines_in(self._source)
        self._definitions: dict[str, str] = {}
        options = _OPTIONS | Options.ENABLE_SMART_PUNCTUATION if is_smart else _OPTIONS
        self._render(self._take_definitions(), options)
        self.html = _FILTERED_TAG.sub("&lt;", "".join(self._parts))

    def _line(self, offset: int) -> int:
        return bisect(self._newlines, offset - 1) + 1

    def _mark(self, offset: int) -> str:
        return f"\ue000{self._line(offset)}\ue001"

    def _marked(self, href: str, start: int) -> str:
        before = _BEFORE_DESTINATION.match(self._source, start)
        return self._mark(before.end() if before else start) + escape(href)

    def _take_definitions(self) -> str:
        """The parser stops expanding references after 100 kB of addresses, so it gets one character for each."""
        source = bytearray(self._source)
        for label, definition in pyromark.reference_definitions(self._source.decode(), options=_OPTIONS).items():
            start, end = definition["span"]["start"], definition["span"]["end"]
            self._definitions[label.casefold()] = self._marked(definition["dest"], start)
            source[start:end] = f"[{label}]:#".encode().ljust(end - start)
        return source.decode()

    def _note_undefined(self, link: BrokenLink) -> None:
        start, end = link["span"]["start"], link["span"]["end"]
        is_reference = link["link_type"] in ("Reference", "Collapsed") and not link["reference"].startswith("^")
        if is_reference and not _INDEXING.match(self._source[max(start - 1, 0) : end + 1]):
            self.undefined.append((f"[{link['reference']}]", self._line(start)))

    def _render(self, text: str, options: Options) -> None:
        events: Any = pyromark.events_with_range(
            text, options=options, merge_text=True, broken_link_callback=self._note_undefined
        )
        add, is_code, last_end = self._parts.append, False, 0
        links: list[tuple[int, dict[str, str]]] = []  # those that are open, each with the place for its tag
        for event, span in events:
            kind, value = (event, "\n") if isinstance(event, str) else event.popitem()
            tag, details = value.popitem() if isinstance(value, dict) else (value, None)
            if kind == "Text" and not is_code:
                if not links and ("://" in value or "www." in value):
                    self._add_bare_urls(span["start"], span["end"])
                add(escape(value, quote=False))
            elif kind in ("Html", "InlineHtml", "SoftBreak", "HardBreak"):
                add(value)
            elif kind in ("Code", "InlineMath"):
                add(escape(value, quote=False))
            elif kind == "FootnoteReference":
                self.footnotes[value] = None
            elif kind != "Text" and tag == "CodeBlock":
                is_code = kind == "Start"
            elif tag == "Heading" and details:
                add(f"<{details['level']}>" if kind == "Start" else f"</{details}>")
            elif tag in ("Link", "Image") and details:
                links.append((len(self._parts), details))
                add("")
            elif tag in ("Link", "Image") and kind == "End":
                self._close(tag, *links.pop(), min(last_end, span["end"] - 1))
            last_end = span["start"] + 1 if kind == "Start" else span["end"]

    def _close(self, tag: str, index: int, link: dict[str, str], text_end: int) -> None:
        href = self._definitions.get(link["id"].casefold()) if link["id"] else None
        href = href or self._marked("mailto:" * (link["link_type"] == "Email") + link["dest_url"], text_end)
        if tag == "Image":
            alt = "".join(part for part in self._parts[index:] if not part.startswith("<"))
            self._parts[index:] = [f'<img src="{href}" alt="{alt.replace(chr(34), "&quot;")}">']
        else:
            self._parts[index] = f'<a href="{href}">'
            self._parts.append("</a>")

    def _add_bare_urls(self, start: int, end: int) -> None:
        """They are read from the source, as the parser ends a text at the `_` or `*` that a URL may hold."""
        for found in _BARE_URL.finditer(self._source, max(start, self._read_to), end):
            whole = _BARE_URL.match(self._source, found.start()) or found
            self._read_to, url = whole.end(), whole[0].decode().split()[0]
            url = escape(url[: bare_length(url)])
            href = self._mark(found.start()) + "http://" * url.startswith("www.") + url
            self._parts.append(f'<a data-bare href="{href}" title="{url}"></a>')


def _newlines_in(source: bytes) -> list[int]:
    return [newline.start() for newline in re.finditer(b"\n", source)]
