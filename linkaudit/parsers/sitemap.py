"""Entries of a sitemap: XML, an index, RSS, Atom, plain text or robots.txt."""

import gzip
import html
import io
import re
import zlib
from collections.abc import Iterator
from urllib.parse import urljoin

from w3lib.encoding import html_to_unicode

from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import Document, Link
from linkaudit.core.packed_links import PackedLinks
from linkaudit.core.text import lines_in

_ROOT = re.compile(r"<(?:\w{1,20}:)?(urlset|sitemapindex|rss|feed|rdf)[\s>/]", re.I)
_ROBOTS_FILE = re.compile(r"^[ \t]*(?:user-agent|sitemap)[ \t]*:", re.I | re.M)
_ROBOTS_LINE = re.compile(r"\s*sitemap\s*:\s*(\S+)", re.I)
_TEXT_LINE = re.compile(r"\s*((?:https?://|/).*)", re.I)
_CDATA = r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)"
_COMMENT = r"<!--.*?(?:-->|\Z)"
_MARKUP = re.compile(
    rf"{_COMMENT}|{_CDATA}|</(?P<end>item|entry)\s*>|<(?:(?P<prefix>\w{{1,20}}):)?"
    r"(?:(?P<parent>sitemap|feed|channel|item|entry)(?P<inherited>\s[^<>]*)?>"
    r"|(?P<tag>(?:content_|thumbnail_|player_)?loc|link|guid|enclosure)(?P<attributes>\s[^<>]*)?>"
    rf"(?P<text>(?:[^<]++|{_CDATA}|{_COMMENT})*+))",
    re.I | re.S,
)
_ATTRIBUTE = re.compile(r"""([\w:]{1,20})\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ESCAPE = re.compile(rf"{_CDATA}|{_COMMENT}|(&(?:amp|lt|gt|quot|apos|#\d{{1,7}}|#x[0-9a-f]{{1,6}});)", re.I | re.S)
_FILES = {"content_loc": LinkKind.ASSET, "thumbnail_loc": LinkKind.ASSET, "player_loc": LinkKind.FEED}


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


def xml_entries(text: str, root: str) -> Iterator[Link]:
    """Real sitemaps are often not well-formed, and an XML parser then loses entries. So this scans for a few tags."""
    is_feed = root not in ("urlset", "sitemapindex")
    kind = LinkKind.SITEMAP if root == "sitemapindex" else LinkKind.ENTRY
    line, counted_to, feed_base, base = 1, 0, "", ""
    guid, has_link = None, False  # an RSS item's guid is its address only if it has no link
    for match in _MARKUP.finditer(text):
        tag, parent = (match["tag"] or "").lower(), (match["parent"] or "").lower()
        if match["end"]:
            yield from [guid] if guid and not has_link else ()
            guid, base = None, feed_base
        elif parent == "sitemap":
            kind = kind if is_feed else LinkKind.SITEMAP
        elif parent:
            base, has_link = _joined(feed_base, _attributes(match["inherited"]).get("xml:base", "")), False
            feed_base = base if parent in ("feed", "channel") else feed_base
        elif tag and (tag == "link" or is_feed != tag.endswith("loc")):
            attributes = _attributes(match["attributes"]) if match["attributes"] else {}
            rel = "enclosure" if tag == "enclosure" else attributes.get("rel", "alternate")
            href = attributes.get("href") or attributes.get("url") or _unescaped(match["text"])
            if not href or rel not in ("alternate", "enclosure"):
                continue
            line, counted_to = line + text.count("\n", counted_to, match.start()), match.start()
            is_file = rel == "enclosure" or match["prefix"] == "image"
            href = _joined(_joined(base, attributes.get("xml:base", "")), href)
            own_kind = _FILES.get(tag, kind) | Markup.ALTERNATE * (tag == "link" and not is_feed)
            link = Link(href, LinkKind.ASSET if is_file else own_kind, tag, line)
            if tag != "guid":
                has_link |= rel == "alternate"
                yield link
            elif attributes.get("ispermalink", "true").lower() == "true" and href.startswith("http"):
                guid = link


def _attributes(text: str | None) -> dict[str, str]:
    return {name.lower(): _unescaped(double or single) for name, double, single in _ATTRIBUTE.findall(text or "")}


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda part: part[1] or html.unescape(part[2] or ""), text).strip()


def _joined(base: str, href: str) -> str:
    """`base` may be relative too, and the result is then resolved against the feed's URL."""
    try:
        return urljoin(base, href) if base else href
    except ValueError:
        return href
