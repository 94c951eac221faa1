"""reStructuredText, AsciiDoc and plain text as pages of an audit."""

import re
from bisect import bisect

from linkaudit import data
from linkaudit.core.flags import LinkKind
from linkaudit.core.models import Document, Link, PageFeatures
from linkaudit.fix.syntax.patterns import read_by_patterns
from linkaudit.local.folder import TEXT_SYNTAXES
from linkaudit.local.repository import BUILD_ADDS_ANCHORS, line_count_of
from linkaudit.parsers.markdown.slugs import slugs_of


def read_text(text: str, suffix: str) -> Document:
    """A link's element is its role or macro, where that decides how its address is resolved."""
    syntax, ends = TEXT_SYNTAXES.get(suffix, "plain"), [end.end() for end in re.finditer("\n", text)]
    source, rules, links = read_by_patterns(text, syntax), data.load("sources")["syntax"][syntax], []
    for link in source.links:
        element = {"": "a", "link": "a", "<<": "xref"}.get(link.role, link.role)
        kind = LinkKind.PAGE if element in ("a", "doc", "xref") else LinkKind.RESOURCE
        links.append(Link(link.href, kind, element, bisect(ends, link.start) + 1))
    names = [*source.headings, *map("".join, re.findall(rules["ids"], text))]
    anchors = [line_count_of(text), *names, *(slug for style in rules["slugs"] for slug in slugs_of(names, style))]
    anchors += [BUILD_ADDS_ANCHORS] if re.search(rules["incomplete"], text) else []
    return Document("page", links, list(dict.fromkeys(anchors)), PageFeatures(length=len(text)))
