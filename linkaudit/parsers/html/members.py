"""What is read from a page only in an audit with a login: hidden values, messages, and the toolbars of a member."""

import re
from collections import defaultdict
from collections.abc import Callable

from turbohtml import Element, Node

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import Link
from linkaudit.core.text import folded

_VENDORS = data.load("vendors")
_MESSAGES = f":is({_VENDORS['confirmations']}):not({_VENDORS['other_messages']})"
_LONGEST_MESSAGE, _LONGEST_VALUE = 200, 512
_RECORD_FIELD = re.compile(r"(?!sess)(?:(?:u?u|gu)?ids?|.*[_\[-]ids?\]?)(?:\[\])?", re.I)
_CONTENT = "main, [role=main], article"
_MENU = "nav, header, footer, aside, [role=toolbar], [role=navigation], [role=menubar]"
_PLAIN_NAME = re.compile(r"[a-z][a-z_-]*", re.I)


def with_flags(tree: Node, links: list[Link], toolbars: str) -> list[Link]:
    """A link in a heading is a title. One that is only in a toolbar needs no page."""
    in_headings = tree.select(":is(h1, h2, h3, h4) > a[href]:only-child")
    titles = {one.attr("href") for one in in_headings if one.parent and one.parent.text.strip() == one.text.strip()}
    tools = {anchor.attr("href") for anchor in tree.select(f":is({toolbars}) a[href]")} if toolbars else set()
    if tools:
        tools -= {anchor.attr("href") for anchor in tree.select("a[href]") if not anchor.closest(toolbars)}

    def kind_of(link: Link) -> int:
        if tools and link.element == "a" and link.href in tools and not link.href.startswith("#"):
            return Markup.LINKED | Markup.IN_TOOLBAR | (link.kind & Markup.ACTION_SIGNS)
        return link.kind | Markup.TITLE * (link.href in titles)

    return [link._replace(kind=kind_of(link)) for link in links] if titles or tools else links


def hidden_values(tree: Node) -> list[str]:
    """Of hidden fields and meta tags, without a record's id and a URL to return to."""
    elements = tree.select("input[type=hidden i], meta[name][content]")
    pairs = [(one.attr("name") or "", one.attr("value") or one.attr("content") or "") for one in elements]
    texts = (text for name, value in pairs if not _RECORD_FIELD.fullmatch(name) for text in (name, value))
    return [text for text in texts if len(text) <= _LONGEST_VALUE and not re.search(r"^/|://| ", text)]


def messages(tree: Node) -> list[str]:
    """The texts of the elements in which applications say what a request did."""
    shown = (one for one in tree.select(_MESSAGES) if not one.closest("[hidden], [style*=none], noscript, a, button"))
    return [text for text in (folded(one.text) for one in shown) if 0 < len(text) <= _LONGEST_MESSAGE]


def toolbars(member: Node, visitor: Node, url: str, is_toolbar: Callable[[list[Link], bool], bool]) -> str:
    """A CSS selector for the parts of a page, outside its content, that hold only links which a visitor doesn't get.

    `is_toolbar` is given the resolved links of each such part, and whether its markup says that it is a menu.
    """
    own, public = _links(member, url), {link.href for link in _links(visitor, url).values()}
    shared = [anchor for anchor, link in own.items() if link.href in public]
    outside = {above for one in (*shared, *member.select(f"h1, body, {_CONTENT}")) for above in (one, *one.ancestors)}
    parts = defaultdict[Element, list[Link]](list)
    for anchor, link in own.items():
        inside = [one for one in anchor.ancestors if isinstance(one, Element) and one not in outside]
        # It is named by the outermost element that the visitor's page lacks.
        named = [one for one in inside if (selector := _selector(one)) and not visitor.select_one(selector)]
        if named and not anchor.closest(_CONTENT):
            parts[named[-1]].append(link)
    found = (one for one, links in parts.items() if is_toolbar(links, bool(one.closest(_MENU) or one.select(_MENU))))
    return ", ".join(_selector(part) for part in found if len(member.select(_selector(part))) == 1)


def _links(tree: Node, url: str) -> dict[Element, Link]:
    """Without those to the page itself and to the home page, which any part may have."""
    base = urls.resolve((element.attr("href") or "") if (element := tree.select_one("base[href]")) else "", url) or url
    targets = ((one, urls.resolve(one.attr("href") or "", base) or "") for one in tree.select("a[href]"))
    return {
        anchor: Link(urls.without_fragment(target), LinkKind.PAGE, "a", 0, folded(anchor.text))
        for anchor, target in targets
        if target.startswith(urls.WEB) and urls.without_fragment(target) != url and not urls.points_home(target)
    }


def _selector(element: Element) -> str:
    if _PLAIN_NAME.fullmatch(name := element.attr("id") or ""):
        return f"#{name}"
    classes = [name for name in (element.attr("class") or "").split() if _PLAIN_NAME.fullmatch(name)]
    return f"{element.tag}.{classes[0]}" if classes and _PLAIN_NAME.fullmatch(element.tag) else ""
