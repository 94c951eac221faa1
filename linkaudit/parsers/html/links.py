"""What a browser would load from a page, or a visitor could follow."""

import re
from collections.abc import Iterator

import turbohtml
from turbohtml import Element

from linkaudit import data
from linkaudit.core import applications, urls
from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import HTML_TYPES, Link, new_link
from linkaudit.parsers.css import links_in_css

_TEXT_KEPT = 400  # before white space is folded
_SRCDOC_DEPTH = 3

_HTML = data.load("html")
_SELECTORS = _HTML["selectors"]
_ADDRESS_ATTRIBUTES = {
    tag: [(name, getattr(LinkKind, kind)) for name, kind in kinds.items()] for tag, kinds in _HTML["addresses"].items()
}
_TAGS = ("a", "button", "form", "input", "link", "meta", "style", *_ADDRESS_ATTRIBUTES)

_VENDORS = data.load("vendors")
_RELS_FOLLOWED = frozenset(_VENDORS["rels_followed"].split())
_RELS_OF_ASSETS = frozenset(_VENDORS["rels_of_assets"].split())
_METHOD_ATTRIBUTES, _CONFIRM_ATTRIBUTES = _VENDORS["method_attributes"], _VENDORS["confirm_attributes"]
_SCRIPT_ATTRIBUTES = _VENDORS["script_attributes"]
_ACTING_ATTRIBUTES = ("onclick", *_METHOD_ATTRIBUTES, *_CONFIRM_ATTRIBUTES, *_SCRIPT_ATTRIBUTES)
_WITH_ATTRIBUTES = ", ".join(f"[{name}]" for name in _ACTING_ATTRIBUTES)
# What an application's markup says of a link: it leads to no page, only opens a record, or is not in the content.
_MISSING = ", ".join(one.missing_link for one in applications.known() if one.missing_link)
_READ_ONLY = ", ".join(one.read_only_link for one in applications.known() if one.read_only_link)
_INTERFACE = ", ".join([_SELECTORS["not_content"], *(one.interface for one in applications.known() if one.interface)])
_WITH_FLAGS = f"a:is([rel~=nofollow i], {_WITH_ATTRIBUTES}, {_MISSING}, {_READ_ONLY})"
_NO_HREF = Markup.LINKED | Markup.NO_HREF
_HIDDEN_EMAIL = _VENDORS["hidden_email_path"]
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|(?:[^,(]++|\([^)]*+\)?)*+)", re.A)
_HAS_ROOT = re.compile(r"\s*(?:/|[a-z][\w+.-]*:)", re.I)
# Scripts that load images lazily may keep an id or a template in the attribute instead.
_LAZY_ADDRESS = re.compile(
    r"(?!.*(?:[{}<>$\[]|%(?![\da-f]{2})|__\w+__))(?:(?:https?://|\.{0,2}/).+|[^:]+\.(?:png|jpe?g|gif|webp|avif|svg)(?:\?.*)?)",
    re.I,
)
_FOR_A_SCRIPT = re.compile(r"data-|role$|aria-(?:controls|expanded|selected)|.*click")
_REFRESH = re.compile(r"\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(.*)", re.I | re.S)


def links_in(tree: turbohtml.Document, depth: int = 0, own_href: str = "") -> list[Link]:
    """`own_href` leads to the page itself."""
    links: list[Link] = []
    last, last_href = None, None
    flagged = {element: _link_kind(element) for element in tree.select(_WITH_FLAGS)}
    flagged |= dict.fromkeys(_choices_in_forms(tree), LinkKind.PAGE | Markup.PRESET_FIELDS)
    tabs = _tabs_in(tree) if own_href else ()
    for element in tree.iter_elements(_TAGS):
        tag = element.tag
        if tag == "a":  # nearly every link, so it has a fast path
            href = element.attr("href")
            if href is None:
                href = element.attr("xlink:href")
                if href is None and _has_lost_its_href(element):
                    links.append(Link(own_href, _NO_HREF, tag, element.source_line or 0, element.text[:_TEXT_KEPT]))
            # The parser clones an <a> that is left open across other elements.
            is_clone = href == last_href and last is not None and element.position == last.position
            last, last_href = element, href
            if href is not None and not is_clone and _HIDDEN_EMAIL not in href and element not in tabs:
                text = element.text.strip() or _label(element)
                kind = flagged.get(element, LinkKind.PAGE) if flagged else LinkKind.PAGE
                links.append(new_link((href, kind, tag, element.source_line or 0, text[:_TEXT_KEPT])))
            continue
        line = element.source_line or 0
        if tag == "style":
            is_css = (element.attr("type") or "text/css").lower() == "text/css"
            links += links_in_css(element.text, tag, line) if is_css else []
        elif tag == "iframe" and (markup := element.attr("srcdoc")) is not None:
            links += _links_in_srcdoc(markup, line, depth) if depth < _SRCDOC_DEPTH else []
        else:
            for href, kind in _addresses(element, tag):
                if href and href.strip() and (kind == LinkKind.PAGE or not href.startswith("#")):
                    links.append(Link(href, kind, tag, line, (element.attr("alt") or "")[:_TEXT_KEPT]))
    for element in tree.select("[style], table[background], td[background], th[background]"):
        line = element.source_line or 0
        links += links_in_css(element.attr("style") or "", element.tag, line)
        if element.tag != "body" and (background := element.attr("background")):
            links.append(Link(background, LinkKind.ASSET, element.tag, line))
    return links


def _choices_in_forms(tree: turbohtml.Document) -> Iterator[Element]:
    """A form with an empty hidden field and no button is sent by a script, which may take the value from an href."""
    for form in tree.iter_elements(("form",)):
        if form.select_one(_SELECTORS["empty_hidden_field"]) and not form.select_one(_SELECTORS["not_in_a_menu"]):
            yield from (one for one in form.select("a[href]") if re.fullmatch(r"[\w-]+", one.attr("href") or ""))


def _tabs_in(tree: turbohtml.Document) -> set[Element]:
    """Under <base>, `#id` leads to another page, unless a script takes the click and shows that element of this one."""
    own = {f"#{element.attr('id')}" for element in tree.select("[id]")}
    anchors = (anchor for anchor in tree.select("a[href^='#']") if anchor.attr("href") in own)
    return {one for one in anchors if any(_FOR_A_SCRIPT.match(name) and one.attr(name) for name in one.attrs)}


def _links_in_srcdoc(markup: str, line: int, depth: int) -> Iterator[Link]:
    """Its links are resolved against its own <base>, and that against the page."""
    tree = turbohtml.parse(markup)
    base = tree.select_one("base[href]")
    for link in links_in(tree, depth + 1):
        if link.href[:1] != "#":
            yield link._replace(href=_under(base.attr("href") or "", link.href) if base else link.href, line=line)


def _under(base: str, href: str) -> str:
    """Keeps the result relative if `base` is. Browsers remove the dot segments."""
    absolute = urls.resolve(href, f"https:{base}" if base.startswith("//") else base)
    return absolute or (href if _HAS_ROOT.match(href) else urls.folder_of(urls.without_fragment(base)) + href)


def _link_kind(anchor: Element) -> int:
    """With the signs in its attributes that following the link changes something, or leads to no page."""
    if (anchor.attr("href") or "#").startswith("#"):
        return LinkKind.PAGE
    if any((anchor.attr(name) or "get").lower() != "get" for name in _METHOD_ATTRIBUTES):
        return Markup.LINKED | Markup.NOT_GET
    confirms = "confirm" in (anchor.attr("onclick") or "").lower() or any(map(anchor.attr, _CONFIRM_ATTRIBUTES))
    is_nofollow = "nofollow" in (anchor.attr("rel") or "").lower()
    is_by_script = any(anchor.attr(name) == "true" for name in _SCRIPT_ATTRIBUTES)
    flags = Markup.CONFIRM * confirms | Markup.NOFOLLOW * is_nofollow | Markup.FIELDS * is_by_script
    marks = Markup.MARKED_MISSING * _is_marked_missing(anchor) | Markup.READ_ONLY * anchor.matches(_READ_ONLY)
    return LinkKind.PAGE | flags | marks


def _is_marked_missing(anchor: Element) -> bool:
    return anchor.matches(_MISSING) and not anchor.closest(_INTERFACE)


def _has_lost_its_href(anchor: Element) -> bool:
    """For an <a> with no href. One that has an id, a class or a handler is an anchor or a button."""
    if _is_marked_missing(anchor):
        return True
    if not {"rel", "target"}.issuperset(anchor.attrs) or not any(map(str.isalpha, anchor.text)):
        return False
    parent = anchor.closest(_SELECTORS["running_text"])
    if parent is None or parent.matches(_SELECTORS["current_item"]):
        return False
    return not (anchor.closest("pre, code, button, summary") or anchor.closest(_INTERFACE))


def refresh_address(meta: Element) -> str | None:
    is_refresh = (meta.attr("http-equiv") or "").lower() == "refresh"
    return address_in_refresh(meta.attr("content") or "") if is_refresh else None


def address_in_refresh(value: str) -> str | None:
    refresh = _REFRESH.match(value)
    address = refresh[1].strip() if refresh else ""
    return (address[1:].partition(address[0])[0] if address[:1] in ("'", '"') else address) or None


def _label(anchor: Element) -> str:
    image = anchor.select_one("img[alt]")
    return (image.attr("alt") if image else None) or anchor.attr("aria-label") or anchor.attr("title") or ""


def _addresses(element: Element, tag: str) -> Iterator[tuple[str | None, int]]:
    for attribute, kind in _ADDRESS_ATTRIBUTES.get(tag, ()):
        is_pixel = kind == LinkKind.IMAGE and element.attr("width") in ("0", "1")  # no visitor sees what it returns
        yield element.attr(attribute), LinkKind.ASSET if is_pixel else kind
    if tag in ("img", "source", "link"):
        for candidate in _SRCSET_CANDIDATE.findall(element.attr("imagesrcset" if tag == "link" else "srcset") or ""):
            yield candidate.rstrip(","), LinkKind.IMAGE
    if tag in ("img", "source"):
        lazy = [element.attr("data-src") or "", *_SRCSET_CANDIDATE.findall(element.attr("data-srcset") or "")]
        kind = LinkKind.IMAGE if tag == "img" else LinkKind.ASSET
        yield from ((href.rstrip(","), kind) for href in lazy if _LAZY_ADDRESS.fullmatch(href.strip(" ,")))
    elif tag == "link" and (link_kind := _kind_of_link(element)):
        yield element.attr("href"), link_kind
    elif tag == "script":
        media_type = (element.attr("type") or "text/javascript").strip().lower()
        is_classic = media_type.endswith("/javascript") and element.attr("nomodule") is None
        use = Markup.MODULE if media_type == "module" else Markup.SCRIPT * is_classic
        yield element.attr("src"), LinkKind.ASSET | use
    elif tag == "meta":
        # In <noscript>, it tells the site that the visitor runs no scripts, and the site may remember that.
        yield refresh_address(element), LinkKind.PAGE | Markup.NOFOLLOW * bool(element.closest("noscript"))
        if (element.attr("property") or element.attr("name") or "").lower() in _HTML["social_images"]:
            yield element.attr("content"), LinkKind.ASSET
    elif tag == "form" and _is_get(element.attr("method")):
        yield _form_link(element, element.attr("action"))
    elif tag in ("input", "button"):
        if (element.attr("type") or "").lower() == "image":
            yield element.attr("src"), LinkKind.ASSET
        action = element.attr("formaction")
        form = element.closest("form") if action else None
        if form and _is_get(element.attr("formmethod") or form.attr("method")):
            yield _form_link(form, action)


def _form_link(form: Element, action: str | None) -> tuple[str, int]:
    """A browser replaces the action's query with the form's fields."""
    is_preset = bool(form.select_one(_SELECTORS["preset_field"])) and not form.select_one(_SELECTORS["search_field"])
    return urls.without_query(action or ""), LinkKind.FORM | Markup.PRESET_FIELDS * is_preset


def _is_get(method: str | None) -> bool:
    return (method or "").strip().lower() not in ("post", "dialog")


def _kind_of_link(link: Element) -> int | None:
    rels = set((link.attr("rel") or "").lower().split())
    media_type = (link.attr("type") or "").lower()
    if "stylesheet" in rels:
        return LinkKind.STYLESHEET | Markup.CSS * (media_type in ("", "text/css"))
    if "alternate" in rels and ("oembed" in media_type or media_type == "application/json"):
        return None
    if "preload" in rels:
        kinds = {"style": LinkKind.STYLESHEET, "fetch": LinkKind.RESOURCE, "document": LinkKind.RESOURCE}
        return kinds.get((link.attr("as") or "").lower(), LinkKind.ASSET)
    if rels & _RELS_OF_ASSETS or any(rel.endswith("icon") for rel in rels):
        return LinkKind.ASSET
    if "manifest" in rels:
        return LinkKind.MANIFEST
    if not rels & _RELS_FOLLOWED:
        return None
    return LinkKind.FEED if media_type and media_type not in HTML_TYPES else LinkKind.PAGE
