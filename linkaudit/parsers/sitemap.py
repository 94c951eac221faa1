"""Entries of a sitemap: XML, an index, RSS, Atom, plain text or robots.txt."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator

from w3lib.encoding import html_to_unicode

from linkaudit.core.flags import LinkKind
from linkaudit.core.models import Document, Link
from linkaudit.core.packed_links import PackedLinks
from linkaudit.core.text import lines_in
from linkaudit.parsers.sitemap_xml import xml_entries

_ROOT = re.compile(r"<(?:\w{1,20}:)?(urlset|sitemapindex|rss|feed|rdf)[\s>/]", re.I)
_ROBOTS_FILE = re.compile(r"^[ \t]*(?:user-agent|sitemap)[ \t]*:", re.I | re.M)
_ROBOTS_LINE = re.compile(r"\s*sitemap\s*:\s*(\S+)", re.I)
_TEXT_LINE = re.compile(r"\s*((?:https?://|/).*)", re.I)


def unzipped(body: bytes, limit: int) -> bytes | None:
    """The body, unpacked if it is gzip, to at most one byte past the limit. None if it is damaged."""
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        return None


def read_sitemap(body: bytes, charset: str | None = None, is_robots_file: bool = False) -> Document | None:
    """None if the body is no sitemap of any kind."""
    _, text = html_to_unicode(f"text/xml; charset={charset}" if charset else None, body)
    is_markup = re.match(r"\s*<", text) is not None
    # A robots.txt may have redirected to any name.
    if is_robots_file or (not is_markup and _ROBOTS_FILE.search(text)):
        return Document("sitemap", list(_lines(text, _ROBOTS_LINE, LinkKind.SITEMAP)))
    if root := _ROOT.search(text):
        return Document("sitemap", PackedLinks.of(xml_entries(text, root[1].lower())))
    entries = PackedLinks.of(() if is_markup else _lines(text, _TEXT_LINE, LinkKind.ENTRY))
    return Document("sitemap", entries) if entries else None


def _lines(text: str, pattern: re.Pattern[str], kind: int) -> Iterator[Link]:
    for number, line in enumerate(lines_in(text), 1):
        if entry := pattern.match(line):
            yield Link(entry[1].strip(), kind, "sitemap", number)
