"""Links that were typed without their scheme."""

import re

# Endings such as .md, .py and .zip are left out: more often than not they name a file.
_TOP_LEVEL = (
    "com|org|net|edu|gov|mil|int|info|biz|io|dev|app|co|me|tv|eu|uk|us|ca|au|nz|de|fr|nl|be|ch|at|it|es|pt|se|no|dk"
    "|fi|ie|cz|ru|jp|cn|kr|br|mx|example"
)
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
