"""Markdown for a generator, whose extensions hold links where GFM sees code or raw HTML."""

import re
from collections.abc import Iterator

from linkaudit.fix.syntax.config import read_config
from linkaudit.fix.syntax.markup import Parser, read_markup
from linkaudit.fix.syntax.model import Source, blanked

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t\r]*+\n.*?^\1[ \t\r]*+$|\{[ \t\r]*+\n.*?^\}[ \t\r]*+$", re.S | re.M)
_TITLE = re.compile(r'^[ \t]{0,2}"?title"?[ \t]*+[:=](.*)', re.M | re.I)
_FENCE = re.compile(r"(`{3,}+|~{3,}+|:{3,}+)[ \t]*+(?:\{([\w:-]++)\})?(.*)")
_CODE_DIRECTIVE = re.compile(r"code|literal|math|mermaid|graphviz|doctest|test")
_BLOCK_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>")


def front_matter_of(text: str) -> str:
    match = _FRONT_MATTER.match(text)
    return match[0] if match else ""


def read_dialect(text: str, parse: Parser) -> Source:
    front_matter = front_matter_of(text)
    body = blanked(front_matter) + text[len(front_matter) :]
    source = read_markup(body, parse, is_markdown=True, has_templates=True)
    flat = read_markup(body, lambda marked: parse("\n".join(_flattened(marked))), is_markdown=True, has_templates=True)
    uses = {(link.start, link.text) for link in source.links}
    others = [*(link for link in flat.links if (link.start, link.text) not in uses), *read_config(front_matter)]
    title = _TITLE.search(front_matter)
    links = source.links + [link._replace(is_doubtful=True) for link in others]
    return Source(links, title[1] if title else source.title, source.headings)


def _flattened(text: str) -> Iterator[str]:
    """The lines, as if admonitions, tabs, directives and `<div markdown>` were plain paragraphs."""
    code_fence, directives = "", [""]
    for line in map(str.strip, text.split("\n")):
        fence = _FENCE.fullmatch(line)
        if code_fence:
            code_fence = "" if fence and line.startswith(code_fence) and not fence[3] else code_fence
        elif fence is None or "`" in fence[3]:
            yield f"{line}\n" if _BLOCK_TAG.fullmatch(line) else line
        elif line == directives[-1]:
            directives.pop()
        elif fence[2] and not _CODE_DIRECTIVE.search(fence[2]):
            directives.append(fence[1])
        elif not line.startswith(":"):
            code_fence = fence[1]
        if fence:
            yield ""
