"""Entries of a sitemap: XML, an index, RSS, Atom, plain text or robots.txt.

Real sitemaps are often not well-formed (a bare `&`, a warning printed before the prolog), and an XML parser
then loses or alters entries. So this scans for the few tags that matter.
"""

import gzip
import html
import io
import re
import zlib
from collections.abc import Iterator

from w3lib.encoding import html_to_unicode

from linkaudit.core.models import Document, Link, LinkKind

_ROOT = re.compile(r"<(?:\w{1,20}:)?(urlset|sitemapindex|rss|feed|rdf)[\s>/]", re.I)
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
    r"|<(?:(?P<prefix>\w{1,20}):)?(?P<tag>loc|link|sitemap|url)(?P<attributes>\s[^<>]*)?>"
    r"(?:\s*<!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)|(?P<text>[^<]*))",
    re.I | re.S,
)
_ATTRIBUTE = re.compile(r"""\b(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.I)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-f]{1,6});", re.I)
_ROBOTS_LINE = re.compile(r"\s*sitemap\s*:\s*(\S+)", re.I)
_TEXT_LINE = re.compile(r"\s*((?:https?://|/).*)", re.I)
_LINE_END = re.compile(r"\r\n?|\n")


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
    if is_robots_file:
        return Document("sitemap", list(_lines(text, _ROBOTS_LINE, LinkKind.SITEMAP)))
    if root := _ROOT.search(text):
        return Document("sitemap", list(_xml_entries(text, root[1].lower())))
    entries = [] if text.lstrip().startswith("<") else list(_lines(text, _TEXT_LINE, LinkKind.ENTRY))
    return Document("sitemap", entries) if entries else None


def _lines(text: str, pattern: re.Pattern[str], kind: int) -> Iterator[Link]:
    for number, line in enumerate(_LINE_END.split(text), 1):
        if entry := pattern.match(line):
            yield Link(entry[1].strip(), kind, "sitemap", number)


def _xml_entries(text: str, root: str) -> Iterator[Link]:
    is_feed = root not in ("urlset", "sitemapindex")
    kind = LinkKind.SITEMAP if root == "sitemapindex" else LinkKind.ENTRY
    line, counted_to = 1, 0
    for match in _MARKUP.finditer(text):
        tag = (match["tag"] or "").lower()
        if tag in ("url", "sitemap") and not is_feed:
            kind = LinkKind.SITEMAP if tag == "sitemap" else kind
        elif tag == "link" or (tag == "loc" and not is_feed):
            href = _address(match)
            line, counted_to = line + text.count("\n", counted_to, match.start()), match.start()
            if href:
                yield Link(href, LinkKind.ASSET if match["prefix"] == "image" else kind, tag, line)


def _address(match: re.Match[str]) -> str:
    attributes = {
        name.lower(): double or single for name, double, single in _ATTRIBUTE.findall(match["attributes"] or "")
    }
    if attributes.get("rel", "alternate") != "alternate":
        return ""
    if match["literal"] is not None:
        return match["literal"].strip()
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), attributes.get("href") or match["text"]).strip()
