"""Links in the syntaxes of data/sources.toml. No parser for them gives positions within a paragraph."""

import re
from bisect import bisect

from linkaudit import data
from linkaudit.core.flags import LinkKind
from linkaudit.core.models import Document, FileFeatures, Link, PageFeatures
from linkaudit.core.text import BARE_URL, bare_length, line_count_of
from linkaudit.fix.syntax.model import Source, WrittenLink, blanked, letters_of
from linkaudit.local.folder import TEXT_SYNTAXES
from linkaudit.parsers.markdown.slugs import slugs_of


def read_by_patterns(text: str, syntax: str) -> Source:
    rules, links = data.load("sources")["syntax"]["plain"] | data.load("sources")["syntax"][syntax], []
    text = re.sub(rules["hidden"], lambda code: (kept := code["kept"] or "") + blanked(code[0][len(kept) :]), text)
    values = dict(re.findall(rules["variables"], text))
    for match in re.finditer(rules["link"].replace("BARE_URL", BARE_URL), text):
        groups = match.groupdict()
        for kind in filter(groups.get, rules["kinds"]):
            (start, end), traits = match.span(kind), rules["kinds"][kind]
            end = start + bare_length(match[kind]) if kind == "bare" else end
            href = re.sub(rules["wrapping"], "", text[start:end])
            href = re.sub(r"\{([\w-]+)\}", lambda name: values.get(name[1], name[0]), href)
            label = letters_of(groups.get(f"{kind}_text") or href * ("shown" in traits)) or None
            flags = ("attribute" in traits, "argument" in traits, "definition" in traits)
            links.append(WrittenLink(start, end, href, label, *flags, role=groups.get(f"{kind}_role") or ""))
    headings = tuple(heading[1] for heading in re.finditer(rules["heading"], text))
    return Source(links, headings[0] if headings else "", headings)


def read_text(text: str, suffix: str) -> Document:
    """As a page of an audit. A link's element is its role or macro, where that decides how its address is resolved."""
    syntax, ends = TEXT_SYNTAXES.get(suffix, "plain"), [end.end() for end in re.finditer("\n", text)]
    source, rules, links = read_by_patterns(text, syntax), data.load("sources")["syntax"][syntax], []
    for link in source.links:
        element = {"": "a", "link": "a", "<<": "xref"}.get(link.role, link.role)
        kind = LinkKind.PAGE if element in ("a", "doc", "xref") else LinkKind.RESOURCE
        links.append(Link(link.href, kind, element, bisect(ends, link.start) + 1))
    names = [*source.headings, *map("".join, re.findall(rules["ids"], text))]
    anchors = [*names, *(slug for style in rules["slugs"] for slug in slugs_of(names, style))]
    file = FileFeatures(line_count_of(text), build_adds_anchors=bool(re.search(rules["incomplete"], text)))
    return Document("page", links, list(dict.fromkeys(anchors)), PageFeatures(length=len(text)), file=file)
