"""The words beside a link, by which an editor finds it, and a browser tells it from the same text elsewhere."""

import re
import zlib
from collections.abc import Container

from turbohtml import Element, Node, Text

_INLINE = frozenset("a abbr b cite code em i kbd mark q small span strong sub sup tt u".split())
_EMPHASIS = frozenset({"b", "em", "i", "strong", "u"})
_LENGTH = 60  # of each side
_MAY_BE_SECRET = re.compile(r"://|=|[\w-]{24}", re.A)  # a URL may hold a password or a token


def context_key(href: str, text: str) -> str:
    """A hash, as an href may hold a secret that is removed later. `text` need not be folded."""
    return str(zlib.crc32(f"{href} {text.strip()[:40].split()[:1]}".encode(errors="replace")))


def link_contexts(tree: Node, own_anchors: Container[str] = ()) -> dict[str, list[str]]:
    """The text before and after, by `context_key`. This runs for every link, and most have no text beside them."""
    contexts: dict[str, list[str]] = {}
    for anchor in tree.iter_elements(("a",)):
        if (href := anchor.attr("href") or "")[:1] == "#" and href[1:] in own_anchors:  # it can't be broken
            continue
        previous, following = anchor.previous_sibling, anchor.next_sibling
        if previous is None and following is None:
            if type(parent := anchor.parent) is not Element or parent.tag not in _EMPHASIS:
                continue
            previous, following = parent.previous_sibling, parent.next_sibling
        if (type(previous) is Text and previous.data.strip()) or (type(following) is Text and following.data.strip()):
            key = context_key(href, anchor.text)
            if key not in contexts:
                contexts[key] = [_beside(previous, -1), _beside(following, 1)]
    return contexts


def _beside(node: Node | None, step: int) -> str:
    """Whole words from the link outwards, as a browser matches no others."""
    text = ""
    while len(text) <= _LENGTH and (type(node) is Text or (type(node) is Element and node.tag in _INLINE)):
        text += node.text[::step]
        node = node.next_sibling if step > 0 else node.previous_sibling
    if len(text) > _LENGTH:
        text = text[:_LENGTH]
        text = text.rpartition(" ")[0] if " " in text or text.isascii() else text  # Chinese has no spaces
    text = text[::step]
    return "" if _MAY_BE_SECRET.search(text) else text
