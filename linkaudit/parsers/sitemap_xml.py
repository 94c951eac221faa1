"""The entries of an XML sitemap, an index, or an RSS or Atom feed.

Real sitemaps are often not well-formed (a bare `&`, a warning printed before the prolog), and an XML parser
then loses or alters entries. So this scans for the few tags that matter.
"""

import html
import re
from collections.abc import Iterator
from urllib.parse import urljoin

from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import Link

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


def xml_entries(text: str, root: str) -> Iterator[Link]:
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
