"""Parsing GitHub Flavored Markdown. It is rendered as HTML, and the links are those of that page."""

import re
import zlib
from collections.abc import Iterator

from linkaudit import data
from linkaudit.core.flags import LinkKind
from linkaudit.core.models import Document, FileFeatures, PageFeatures
from linkaudit.core.text import FRONT_MATTER, folded, line_count_of
from linkaudit.local.generators import Generator
from linkaudit.parsers.markdown.mdx import as_commonmark
from linkaudit.parsers.markdown.rendering import HIDDEN, Rendering
from linkaudit.parsers.markdown.slugs import slugs_of

_FENCED = re.compile(r"\n[ \t]*+(`{3,}+(?![^\n`]*+`)|~{3,}+)(\{\w[\w:-]*+\}|@\w)?.*?(?:\n[ \t]*+\1|\Z)", re.S)
_DEFINED = re.compile(r"^[ \t]*+(\[[^\[\]\n]++\]):", re.M)


def read_markdown(text: str, generator: Generator | None = None, is_mdx: bool = False) -> Document:
    """Each link has its address as written, and the line that holds it: for a reference, that of its definition."""
    text, rules = re.sub(r"\r\n?", "\n", text), data.load("markdown")
    file, traits = FileFeatures(line_count_of(text)), generator.traits if generator else set()
    if front_matter := FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    text = generator.rewritten(text, "rewrites") if generator else text
    text = without_directives(text) if "directives" in traits else text
    is_incomplete = generator is not None and _is_incomplete(text)
    text, links = as_commonmark(text) if is_mdx or "mdx" in traits else (text, [])
    if generator:
        text = re.sub(rules["templated_address"], lambda found: found[1] + found[2].translate(HIDDEN), text)
    rendering = Rendering(text)
    headings = rendering.headings
    anchors = list(slugs_of(headings, "github"))
    anchors += (own[1] for heading in headings if (own := re.search(rf"{rules['own_id']}\s*$", heading)))
    anchors += rendering.values("[id]:not(.footnote-definition)", "id") + rendering.values("[name]", "name")
    notes = list(enumerate(rendering.values(".footnote-definition", "id"), 1))
    forms = (*rules["footnotes"], *(generator.rules["footnotes"] if generator else ()))
    anchors += (form.format(name) for form in forms for note in notes for name in note)
    if generator and "code_host" not in traits:
        file.is_built, file.build_adds_anchors = True, is_incomplete
        anchors += _built_anchors(text, headings, generator)
    for link in rendering.take_links():
        is_file_page = link.element == "img" and re.match(rules["file_page"], link.href)
        links.append(link._replace(kind=LinkKind.RESOURCE) if is_file_page else link)
    if rendering.undefined and not (is_incomplete or "finds_labels" in traits):
        defined = set(_DEFINED.findall(text.lower())) if generator else ()  # other dialects allow one in a paragraph
        links += (link for link in rendering.undefined if link.href.lower() not in defined)
    title = folded(headings[0]) if headings else ""
    features = PageFeatures(title, title, len(text), zlib.crc32(text.encode()))
    return Document("page", links, list(dict.fromkeys(anchors)), features, file=file)


def without_directives(text: str) -> str:
    pattern, replacement = data.load("markdown")["directive"]
    return re.sub(pattern, replacement, re.sub(pattern, replacement, text))  # one may hold another


def _is_incomplete(text: str) -> bool:
    """The build may add anchors and labels to it. An empty page is filled by its layout."""
    outside_code = _FENCED.sub(lambda block: block[0] if block[2] else "", f"\n{text}")  # some fences are directives
    return not text.strip() or re.search(data.load("markdown")["includes"], outside_code) is not None


def _built_anchors(text: str, headings: list[str], generator: Generator) -> Iterator[str]:
    rules = data.load("markdown")
    labels = re.finditer(f"{rules['own_id']}|{rules['label']}", f"\n{text}")
    yield from (match[match.lastindex or 0].replace("\\", "") for match in labels)
    variants = [headings, [re.sub(rules["icon"], "", heading) for heading in headings]]
    if "smart_dashes" in generator.traits and any("--" in heading for heading in headings):
        variants.append(Rendering(text, is_smart=True).headings)
    for variant in dict.fromkeys(map(tuple, variants)):
        plain = [re.sub(rules["attributes"], "", one) for one in variant if not re.search(rules["own_id"], one)]
        for style in generator.slugs:
            yield from slugs_of(plain, style)
