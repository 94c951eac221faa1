"""The YAML or TOML at the top of a page."""

import re

FRONT_MATTER = re.compile(  # not a rule with another below it
    r"""(---|\+\+\+)[ \t\r]*\n(?=(?:\s|\#[^\n]*+)*+(?:[\w"'][^\n:=]*+[:=]|\[[\w.\[]+\]+\r?\n|\1))"""
    r".*?^(?:\1|\.\.\.)[ \t\r]*$",
    re.S | re.M,
)
_FIELD = re.compile(r"""^["']?(\w++)["']?[ \t]*+[:=](.*+(?:\n(?:[ \t]|- ).*+)*+)""", re.M)
_WORD = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|\#.*|(?!-\s)([^\s,\[\]>|]++(?:[ ]++[^\s,\[\]\#]++)*+)""")


def fields_in(text: str) -> dict[str, list[str]]:
    """The strings under each top-level key. A route needs no more of either language."""
    block = FRONT_MATTER.match(text)
    fields = _FIELD.findall(block[0]) if block else []
    return {key: [word[word.lastindex] for word in _WORD.finditer(value) if word.lastindex] for key, value in fields}
