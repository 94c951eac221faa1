"""Links in CSS: url(), @import and image-set()."""

import re
from typing import Any

import tinycss2

from linkaudit.core.flags import LinkKind
from linkaudit.core.models import Document, Link
from linkaudit.core.text import text_of

# Tokenizing costs about a microsecond a character, and most inline styles have no link.
_MAY_LINK = re.compile(r"url\(|@import|image-set\(|\\", re.I)
_CHARSET_RULE = re.compile(rb'@charset "([\w-]+)";')
_SURROGATE = re.compile("[\ud800-\udfff]")  # an escape can name one, and tinycss2 lets it through
_NOT_LOADED = ("namespace", "supports", "document", "-moz-document")
_DEAD_PROPERTIES = ("behavior", "-ms-behavior")  # Internet Explorer's


def read_stylesheet(body: bytes, charset: str | None) -> Document:
    rule = _CHARSET_RULE.match(body)
    text = text_of(body, charset or (rule[1].decode() if rule else None))
    return Document("stylesheet", links_in_css(text, "css", 1))


def links_in_css(css: str, element: str, first_line: int) -> list[Link]:
    if not _MAY_LINK.search(css):
        return []
    links: list[Link] = []
    # A stack of (tokens, whether a bare string among them is an address), as nesting has no limit.
    pending: list[tuple[list[Any], bool]] = [(tinycss2.parse_component_value_list(css, skip_comments=True), False)]
    while pending:
        tokens, strings_are_urls = pending.pop()
        at_rule = name = ""
        for token in tokens:
            if token.type == "ident":
                name = name or token.lower_value
            elif token.type == "at-keyword":
                at_rule = token.lower_value
            elif token.type == "{} block":
                at_rule = name = ""
                pending.append((token.content, False))
            elif token.type == "literal" and token.value == ";":
                at_rule = name = ""
            elif at_rule in _NOT_LOADED or name in _DEAD_PROPERTIES:
                continue
            elif (href := _address_in(token, strings_are_urls or at_rule == "import")) is not None:
                # A page's variable is resolved against the stylesheet that uses it, and we don't know which.
                has_no_base = name.startswith("--") and element != "css" and not href.startswith(("/", "http"))
                if href.strip() and not href.lstrip().startswith("#") and not has_no_base:
                    kind = LinkKind.STYLESHEET if at_rule == "import" else LinkKind.ASSET
                    href = _SURROGATE.sub("\ufffd", href)
                    links.append(Link(href, kind, element, first_line + token.source_line - 1))
            elif token.type == "function" and at_rule != "import":
                pending.append((token.arguments, token.lower_name.endswith("image-set")))
    return sorted(links, key=lambda link: link.line)


def _address_in(token: Any, strings_are_urls: bool) -> str | None:
    if token.type == "url" or (token.type == "string" and strings_are_urls):
        return str(token.value)
    if token.type == "function" and token.lower_name == "url":
        return next((str(part.value) for part in token.arguments if part.type == "string"), None)
    return None
