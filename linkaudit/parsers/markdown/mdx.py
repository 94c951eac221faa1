"""MDX as CommonMark with the same lines. MDX has no HTML blocks and no indented code, and adds JSX and imports."""

import re

from linkaudit.core.flags import LinkKind
from linkaudit.core.models import Link

_TEMPLATE = r"`(?:[^`\\]|\\.)*+`"
_BRACES = rf"\{{(?:[^{{}}`]|{_TEMPLATE})*+\}}"
for _ in range(4):
    _BRACES = rf"\{{(?:[^{{}}`]|{_TEMPLATE}|{_BRACES})*+\}}"
_VALUE = rf""""[^"]*+"|'[^']*+'|{_BRACES}|[\w%]++"""
_ATTRIBUTE = re.compile(rf"([\w:.-]++)(?:\s*+=\s*+({_VALUE}))?|{_BRACES}|\n", re.S)
# Python 3.11 may crash on a capturing group inside a possessive repeat.
_TOKEN = re.compile(
    rf"""(?P<code>
        ^(?:>[ ]*+|[-*+][ ]++|\d++[.)][ ]++)*+(?P<fence>`{{3,}}+(?![^\n`]*+`)|~{{3,}}+)
        .*?(?:^[> ]*+(?P=fence)[`~]*+[ \t]*$|\Z)
        | (?<!`)(?P<ticks>`++)(?:[^`\n]|\n(?!\n|```)|(?!(?P=ticks)(?!`))`++)*+(?P=ticks) | \\[<{{`]
    )
    | (?:\{{/\*|<!--)[ ]*+(?P<id>\#[\w-]++)[ ]*+(?:\*/\}}|-->)
    | (?P<module>(?:\A\n?|(?<=\n\n))(?:import|export)[ ](?:[^\n`]|{_TEMPLATE}|\n(?!\n))*+)
    | \{{/\*(?:(?!\*/|\{{/\*).)*+\*/\}} | <!--(?:(?!-->|<!--).)*+--> | \{{\s*+{_TEMPLATE}\s*+\}}
    | <(?P<tag>/?[A-Za-z][\w.-]*+)(?P<attributes>(?:\s++(?:[\w:.-]++(?:\s*+=\s*+(?:{_VALUE}))?|{_BRACES}))*+\s*+/?)>""",
    re.S | re.M | re.X,
)
_INDENT = re.compile(r"^[ \t]+", re.M)
_LITERAL = re.compile(r"""[{\s]*(?:require\(|useBaseUrl\()?(["'`])((?:(?!\$\{|\1)[^"\n])*)\1(?:\)\.default)?[\s)}]*""")
_IMPORT = re.compile(r"""(?:\bfrom|^import)\s*+["'](?:[^"'\n]*!)?((?:\.\.?|@site)/[^"'\n]++)["']""", re.M)
_ADDRESS = re.compile(r"\.{0,2}/|#|@site/|https?://")


def as_commonmark(text: str) -> tuple[str, list[Link]]:
    """And the local files that it imports."""
    text, imports = _INDENT.sub("", text), []
    line, position = 1, 0

    def replacement(token: re.Match[str]) -> str:
        nonlocal line, position
        if token["code"]:
            return token[0]
        if token["tag"]:
            return _html_tag(token["tag"], token["attributes"])
        for path in _IMPORT.finditer(text, *token.span()) if token["module"] else ():
            line += text.count("\n", position, position := path.start(1))
            imports.append(Link(path[1].replace("\\", ""), LinkKind.RESOURCE, "import", line))  # "\_" is "_"
        return f"{{{token['id']}}}" if token["id"] else "\n" * token[0].count("\n")

    return _TOKEN.sub(replacement, text), imports


def _html_tag(name: str, attributes: str) -> str:
    """After <wbr>, a tag starts no HTML block. A component is a link or an embed if it has an address."""
    is_component, written = name.lstrip("/")[0].isupper(), []
    element = ("/a" if name.startswith("/") else "a") if is_component else name
    for attribute in _ATTRIBUTE.finditer(attributes):
        key, literal = attribute[1], _LITERAL.fullmatch(attribute[2] or "")
        value = literal[2] if literal else None
        if value and is_component and key in ("to", "src"):
            is_address = _ADDRESS.match(value) or (key == "to" and name.endswith("Link"))
            key, value = key.replace("to", "href"), value if is_address else None
            element = "embed" if is_address and key == "src" else element
        if value and key.isalpha() and not value.startswith("!"):  # which names a bundler's loader
            written.append(f' {key}="{value}"')
        written.append("\n_" * attribute[0].count("\n"))  # a blank line would end the tag
    is_empty = attributes.endswith("/") or (element == "a" and not any(one.startswith(" href=") for one in written))
    return f"<wbr><{element}{''.join(written) * (name[0] != '/')}>" + f"</{element}>" * is_empty
