"""Links in HTML, CSS and Markdown, and in templates of them.

Parsers don't say where in a link its address is. So a numbered mark is put after everything that may be an address, and
the usual parser reads the marked text. What comes out as an href is a link, and what doesn't is code or a comment.
"""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from linkaudit.core.models import Document
from linkaudit.core.text import BARE_URL, bare_length
from linkaudit.fix.syntax.model import Source, WrittenLink, blanked, letters_of
from linkaudit.parsers.markdown.gfm import without_directives
from linkaudit.parsers.markdown.mdx import as_commonmark

_COMMENT_LINE = re.compile(r"^[ \t]*+(?:#|//).*", re.M)
# In a string: a copyright line, or a banner.
_MARKUP = re.compile(r"""(?:href|src)=\\?["']([^\s"'\\<>{}]++)|\]\(([^\s()"'\\<>{}]++)\)""")
_VALUE = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|(?<=[:=-] )([^\s"'\[{#]\S*+)(?=[ \t\r]*+(?:$|(?<=\s)\#))""", re.M)
_LIKE_AN_ADDRESS = re.compile(r"[^\s<>{}*\\^]++(?<=\S)")
_PATH_OR_FILE = re.compile(r"/|\.[a-zA-Z]\w{1,4}(?:[#?]|$)")
Parser = Callable[[str], Document]

_OUTPUT = "\ufffc"  # stands for that of a template expression
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t\r]*+\n.*?^\1[ \t\r]*+$|\{[ \t\r]*+\n.*?^\}[ \t\r]*+$", re.S | re.M)
_TITLE = re.compile(r'^[ \t]{0,2}"?title"?[ \t]*+[:=](.*)', re.M | re.I)
_MARK = re.compile(r"zqx(\d+)xqz")
_EXPRESSION = r"\{\{(?:[^{}]|\{(?!\{)|\}(?!\}))*+\}\}|\{%(?:[^{%]|\{(?!%)|%(?!\}))*+%\}"
_GAP = r"[ \t]*+(?:[\r\n][\s>]*+)?+"  # the next line may be in a block quote
_ATTRIBUTES = "href|src|srcset|imagesrcset|poster|data|action|formaction|background|content"
_LINK_ARGUMENT = re.compile(r"(?:ref|src|url|link|image|pathto)\W{1,4}$", re.I)
_ROOTED = re.compile(r"/|https?://")
_QUOTED = re.compile(r""""([^"\s]++)"|'([^'\s]++)'""")
_PART_OF_A_VALUE = {
    "srcset": re.compile(r"(?:^|,)\s*+([^\s,]\S*?)(?=,?\s|,?$)"),
    "content": re.compile(r"""^(?:[\s\d.;,]++url\s*+=\s*+['"]?)?([^\s'"]++)['"]?\s*+$""", re.I),
    "": re.compile(r"^\s*+(\S(?:.*\S)?)", re.S),
}


def addresses_among_values(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the quoted strings and plain YAML values that may be a URL or a path."""
    for value in _VALUE.finditer(text):
        group = value.lastindex or 0
        if _LIKE_AN_ADDRESS.fullmatch(value[group]) and _PATH_OR_FILE.search(value[group]):
            yield value.span(group)


def read_config(text: str) -> list[WrittenLink]:
    text = _COMMENT_LINE.sub(lambda comment: blanked(comment[0]), text)
    in_markup = [link.span(link.lastindex or 0) for link in _MARKUP.finditer(text)]
    spans = sorted({*in_markup, *addresses_among_values(text)})
    return [WrittenLink(start, end, text[start:end], None, is_argument=True) for start, end in spans]


def _candidates(is_markdown: bool, has_templates: bool) -> re.Pattern[str]:
    """The last group that takes part in a match is the address."""
    expression = f"{_EXPRESSION}|" if has_templates else ""
    value = rf"""(?:"((?:{expression}[^"<])*+)"|'((?:{expression}[^'<])*+)'|((?:{expression}[^\s"'<>`])++))"""
    nested = rf"(?:{expression}\\.|[^\s()]|\((?:[^\s()]|\([^\s()]*+\))*+\))++"
    patterns = [
        rf"(?<![\w-])(?P<attribute>{_ATTRIBUTES})\s*+=\s*+{value}",
        r"""(?:url\(|@import(?=\s*+["']))\s*+(?:"([^"\n]++)"|'([^'\n]++)'|([^\s"'()]++))""",
    ]
    if is_markdown:
        patterns += [
            rf"(?:\]\(|(?P<definition>\[(?!\^)[^\[\]]++\]:(?!\s*+\[))){_GAP}(?:<([^<>\n]++)>|({nested}))",
            r"<(https?://[^\s<>]++)>",
            rf"(?P<bare>{BARE_URL})",
        ]
    if has_templates:
        patterns.append(rf"(?P<expression>{_EXPRESSION})")
    return re.compile("|".join(patterns), re.I)


class _Candidate(NamedTuple):
    start: int  # of the text that `shown` replaces
    end: int
    shown: str  # with {} for the marked address
    link: WrittenLink | None


def _in_expression(expression: str, start: int) -> Iterator[_Candidate]:
    """A shortcode or a function may make a link of an argument that has a host, a root, or a name that says so."""
    if "/*" not in expression[:6]:  # a comment, or a shortcode that is shown and not run
        for first, last in addresses_among_values(expression):
            if _LINK_ARGUMENT.search(expression, max(first - 20, 0), first) or _ROOTED.match(expression, first):
                link = WrittenLink(start + first, start + last, "", None, is_argument=True)
                yield _Candidate(start, start, f'<img alt="{_OUTPUT}" src="{{}}">', link)
    yield _Candidate(start, start + len(expression), _OUTPUT, None)


def _in_templated_address(value: str, start: int) -> _Candidate:
    """The address in `{{ "a/b" | relURL }}`, `{{< relref "a" >}}#b` or `{{ base_url }}/a/b`."""
    *before, tail = re.split(_EXPRESSION, value)
    span = None
    if not any(before) and tail.strip("/") and not tail.startswith(("#", "?")):
        span = (len(value) - len(tail), len(value))
    elif len(before) == 1 and not before[0] and len(arguments := list(_QUOTED.finditer(value))) == 1 and not tail:
        span = arguments[0].span(arguments[0].lastindex or 0)
    link = span and WrittenLink(start + span[0], start + span[1], "", None, is_argument=True)
    return _Candidate(start, start + len(value), "{}" if link else "#", link)


def _find(text: str, is_markdown: bool, has_templates: bool) -> Iterator[_Candidate]:
    pattern, position = _candidates(is_markdown, has_templates), 0
    while match := pattern.search(text, position):
        value, start = match[match.lastindex or 0], match.start(match.lastindex or 0)
        attribute, position = (match["attribute"] or "").lower(), match.end()
        if match.lastgroup == "expression":
            yield from _in_expression(value, start)
        elif is_markdown and (link_start := text.find("](", start, position + 1)) >= 0:
            position = link_start  # prose or code that only looks like the start of an address, and then a link
        elif has_templates and re.search(_EXPRESSION, value):
            yield _in_templated_address(value, start)
        else:
            value = value[: bare_length(value)] if match.lastgroup == "bare" else value
            for part in _PART_OF_A_VALUE.get(attribute.removeprefix("image"), _PART_OF_A_VALUE[""]).finditer(value):
                first, last = start + part.start(1), start + part.end(1)
                is_definition = is_markdown and bool(match["definition"])
                link = WrittenLink(first, last, "", None, bool(attribute), is_definition=is_definition)
                yield _Candidate(first, last, "{}", link)


def read_markup(text: str, parse: Parser, is_markdown: bool, has_templates: bool) -> Source:
    candidates: list[WrittenLink] = []
    pieces, position = [], 0
    for start, end, shown, link in _find(text, is_markdown, has_templates):
        if link:
            address = text[link.start : link.end]
            shown = shown.format(f"{html.escape(address) if link.is_argument else address}zqx{len(candidates)}xqz")
            candidates.append(link)
        pieces += [text[position:start], shown]
        position = end
    document = parse("".join([*pieces, text[position:]]))
    links = []
    for found in document.links:
        href, *marks = _MARK.split(found.href.strip())
        if len(marks) == 2 and not marks[1] and int(marks[0]) < len(candidates):
            label = None if _OUTPUT in found.text else letters_of(_MARK.sub("", found.text))
            links.append(candidates[int(marks[0])]._replace(href=href, text=label))
    title = (document.features.heading or document.features.title) if document.features else ""
    return Source(links, _MARK.sub("", title), tuple(document.anchors or ()))


def read_dialect(text: str, parse: Parser) -> Source:
    """For a generator's Markdown. Read as MDX, which has no indented code or HTML blocks, a tab is plain paragraphs."""
    front_matter = (_FRONT_MATTER.match(text) or [""])[0]
    body = blanked(front_matter) + text[len(front_matter) :]
    source = read_markup(body, parse, is_markdown=True, has_templates=True)
    flat = read_markup(body, lambda marked: parse(as_commonmark(without_directives(marked))[0]), True, True)
    uses = {(link.start, link.text) for link in source.links}
    others = [*(link for link in flat.links if (link.start, link.text) not in uses), *read_config(front_matter)]
    title = _TITLE.search(front_matter)
    links = source.links + [link._replace(is_doubtful=True) for link in others]
    return Source(links, title[1] if title else source.title, source.headings)
