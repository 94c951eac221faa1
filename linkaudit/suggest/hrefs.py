"""Links that were typed without their scheme."""

import re

from linkaudit import data

_TOP_LEVEL = "|".join(data.load("suggestions")["top_level_domains"])
_HOST = rf"(?:www\.(?:[a-z\d-]+\.)+(?!html?\b|php\b)[a-z]{{2,}}|(?:[a-z\d-]+\.)+(?:{_TOP_LEVEL}))"
_WITHOUT_SCHEME = re.compile(rf"(?:(?P<scheme>https?)(?://|:/))?(?P<rest>{_HOST}(?::\d+)?(?:[/?#].*)?)", re.I)
_EMAIL = re.compile(rf"[\w.+-]+@{_HOST}", re.I)


def with_its_scheme(href: str) -> str | None:
    """`www.example.org/a` is a relative link to a browser."""
    href = href.strip()
    if _EMAIL.fullmatch(href):
        return f"mailto:{href}"
    address = _WITHOUT_SCHEME.fullmatch(href)
    return f"{address['scheme'] or 'https'}://{address['rest']}" if address else None
