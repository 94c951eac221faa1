"""Links in reStructuredText. docutils gives no positions within a paragraph, so patterns find them."""

import re
from collections.abc import Iterator

from linkaudit.fix.syntax.model import Source, WrittenLink, blanked, letters_of
from linkaudit.parsers.bare_urls import BARE_URL, bare_length

_EXPLICIT = re.compile(r"\.\.(?:\s++(?:\|[^|]++\|\s++)?(?:([\w:+.-]+)::(?=\s|$)|([_\[]))?|$)")
_CODE_DIRECTIVE = re.compile(r"code|^literal|^math$|mermaid|graphviz|doctest|^test|ipython")
_HEADING = re.compile(r"^(\S.*)\n([=~^\"'`#*+.:_-])\2{2,}+[ \t\r]*+$", re.M)
_TITLE_AND_TARGET = r"`(?P<{0}_text>[^`<]*+)<(?P<{0}>[^`<>]++)>`"
_LINK = re.compile(
    "|".join(
        [
            r"``(?:[^`\n]|`(?!`)|\n(?![ \t\r]*+\n))++``",
            rf"(?<!\w):(?P<name>doc|download):(?:{_TITLE_AND_TARGET.format('role')}|`(?P<plain_role>[^`<]++)`)",
            rf"{_TITLE_AND_TARGET.format('embedded')}__?",
            r"(?<![\w`])`[^`\s][^`]*+`",
            r"^[ \t]*+(?:\.\. _(?P<target_text>`[^`\n]++`|[^:\n]++):|__(?= )|:(?:target|link):)"
            r"[ \t]*+(?:\r?\n[ \t]++)?(?P<target>[^\s`]++)(?=[ \t\r]*+$)",
            r"(?<= )(?:image|figure)::[ \t]++(?P<image>\S++)",
            r"""\b(?:href|src)=["'](?P<attribute>[^\s"'<>]++)""",
            rf"(?P<bare>{BARE_URL})",
        ]
    ),
    re.M,
)


def _without_code(text: str) -> Iterator[str]:
    """The lines, with literal blocks, code directives and comments blanked."""
    outer_indent = None  # of the line that began the block
    for line in text.split("\n"):
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        if outer_indent is not None and (indent > outer_indent or not content):
            yield blanked(line)
            continue
        explicit = _EXPLICIT.match(content)
        is_comment = bool(explicit and not explicit.lastindex)
        begins_code = _CODE_DIRECTIVE.search(explicit[1] or "") if explicit else content.endswith("::")
        bullet = re.match(r"(?:[-*+]|[\d#]++\.) ++", content)
        outer_indent = indent + (bullet.end() if bullet else 0) if is_comment or begins_code else None
        yield blanked(line) if is_comment else line


def read_rst(text: str) -> Source:
    text, links = "\n".join(_without_code(text)), []
    for match in _LINK.finditer(text):
        if (kind := match.lastgroup) is None or (match[kind].endswith("_") and kind in ("embedded", "target")):
            continue  # code, or the name of another target
        start, end = match.span(kind)
        end = start + bare_length(match[kind]) if kind == "bare" else end
        href = "".join(text[start:end].split())
        label = match.groupdict().get(f"{kind}_text") or (href if kind in ("bare", "embedded") else "")
        flags = (kind == "attribute", kind in ("role", "plain_role", "image"), kind in ("target", "embedded"))
        role = match["name"] or ("image" if kind == "image" else "")
        links.append(WrittenLink(start, end, href, letters_of(label) or None, *flags, role=role))
    headings = tuple(heading[1] for heading in _HEADING.finditer(text))
    return Source(links, headings[0] if headings else "", headings)
