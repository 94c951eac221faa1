"""Markdown for a generator, whose extensions hold links where GFM sees code or raw HTML."""

import re

from linkaudit.fix.syntax.config import read_config
from linkaudit.fix.syntax.markup import Parser, read_markup
from linkaudit.fix.syntax.model import Source, blanked
from linkaudit.parsers.markdown.gfm import without_directives
from linkaudit.parsers.markdown.mdx import as_commonmark

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t\r]*+\n.*?^\1[ \t\r]*+$|\{[ \t\r]*+\n.*?^\}[ \t\r]*+$", re.S | re.M)
_TITLE = re.compile(r'^[ \t]{0,2}"?title"?[ \t]*+[:=](.*)', re.M | re.I)


def read_dialect(text: str, parse: Parser) -> Source:
    """MDX has neither indented code nor HTML blocks, so read as that, an admonition or a tab is plain paragraphs."""
    front_matter = (_FRONT_MATTER.match(text) or [""])[0]
    body = blanked(front_matter) + text[len(front_matter) :]
    source = read_markup(body, parse, is_markdown=True, has_templates=True)
    flat = read_markup(body, lambda marked: parse(as_commonmark(without_directives(marked))[0]), True, True)
    uses = {(link.start, link.text) for link in source.links}
    others = [*(link for link in flat.links if (link.start, link.text) not in uses), *read_config(front_matter)]
    title = _TITLE.search(front_matter)
    links = source.links + [link._replace(is_doubtful=True) for link in others]
    return Source(links, title[1] if title else source.title, source.headings)
