"""Links that were typed without their scheme, or inside quotes or parentheses."""

import re

from linkaudit import data

_TOP_LEVEL = "|".join(data.load("suggestions")["top_level_domains"])
_HOST = rf"(?:www\.(?:[a-z\d-]+\.)+(?!html?\b|php\b)[a-z]{{2,}}|(?:[a-z\d-]+\.)+(?:{_TOP_LEVEL}))"
_WITHOUT_SCHEME = re.compile(rf"(?:(?P<scheme>https?)(?://|:/))?(?P<rest>{_HOST}(?::\d+)?(?:[/?#].*)?)", re.I)
_ENCLOSED = re.compile(r"""[("'“`](https?://[^\s()"'“”`]+)[)"'”`]""")
_EMAIL = re.compile(rf"[\w.+-]+@{_HOST}", re.I)


def with_its_scheme(href: str) -> str | None:
    """`www.example.org/a` is a relative link to a browser, and so is `(https://example.org/a)`."""
    href = href.strip()
    if _EMAIL.fullmatch(href):
        return f"mailto:{href}"
    if enclosed := _ENCLOSED.fullmatch(href):
        return enclosed[1]
    address = _WITHOUT_SCHEME.fullmatch(href)
    return f"{address['scheme'] or 'https'}://{address['rest']}" if address else None
