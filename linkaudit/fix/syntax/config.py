"""Addresses in YAML, TOML, JSON, front matter and scripts that configure a generator."""

import re

from linkaudit.fix.syntax.addresses import addresses_among_values
from linkaudit.fix.syntax.model import WrittenLink, blanked

_COMMENT_LINE = re.compile(r"^[ \t]*+(?:#|//).*", re.M)
# In a string: a copyright line, or a banner.
_MARKUP = re.compile(r"""(?:href|src)=\\?["']([^\s"'\\<>{}]++)|\]\(([^\s()"'\\<>{}]++)\)""")


def read_config(text: str) -> list[WrittenLink]:
    text = _COMMENT_LINE.sub(lambda comment: blanked(comment[0]), text)
    in_markup = [link.span(link.lastindex or 0) for link in _MARKUP.finditer(text)]
    spans = sorted({*in_markup, *addresses_among_values(text)})
    return [WrittenLink(start, end, text[start:end], None, is_argument=True) for start, end in spans]
