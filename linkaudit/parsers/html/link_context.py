"""The words beside a link such as "here", which tell it from the same word elsewhere on its page."""

import re
import zlib

import turbohtml
from turbohtml import Element, Text

from linkaudit.core.models import Link
from linkaudit.core.text import folded

# Longer texts, names and code seldom occur by chance, and to keep their surroundings would slow the crawl.
_PLAIN_WORDS = re.compile(r"[^\W\d_][^\W\dA-Z_]{0,11}(?: [^\W\dA-Z_]{1,12})?")
_INLINE = frozenset({"b", "code", "em", "i", "kbd", "mark", "small", "strong", "tt", "u"})
_WORDS, _LONGEST = 4, 120


def context_key(href: str, text: str) -> str:
    return format(zlib.crc32(f"{href} {folded(text)}".encode(errors="replace")), "x")


def link_contexts(tree: turbohtml.Document, links: list[Link]) -> dict[str, list[str]]:
    """The words before and after, by `context_key`."""
    hrefs = {link.href for link in links if _PLAIN_WORDS.fullmatch(link.text)}
    contexts: dict[str, list[str]] = {}
    for anchor in tree.iter_elements(("a",)) if hrefs else ():
        if (href := anchor.attr("href")) in hrefs and _PLAIN_WORDS.fullmatch(text := anchor.text.strip()):
            before, following = _before(anchor.previous_sibling), anchor.next_sibling
            after = _short(following.data.split(None, _WORDS)[:_WORDS]) if isinstance(following, Text) else ""
            if before or after:
                contexts.setdefault(context_key(href, text), [before, after])
    return contexts


def _before(node: turbohtml.Node | None) -> str:
    text = ""
    while len(text) < _LONGEST and (isinstance(node, Text) or (isinstance(node, Element) and node.tag in _INLINE)):
        text, node = node.text + text, node.previous_sibling
    return _short(text.rsplit(None, _WORDS)[-_WORDS:])


def _short(words: list[str]) -> str:
    """A browser matches whole words, so none is cut. A URL in the text may hold a password or a token."""
    text = " ".join(words)
    return text if len(text) <= _LONGEST and "://" not in text and "=" not in text else ""
