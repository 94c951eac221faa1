"""Pages that stand in for a site's own: a bot wall, an outage notice, or the page of a parked or suspended domain."""

import re

import turbohtml

from linkaudit.core.models import PageFeatures, Placeholder
from linkaudit.parsers.phrases import announces, phrase

_SHORT_TEXT = 1000
_SOURCE_SEARCHED = 200_000
_CAPTCHA = (
    ", ".join(f"body [{name}*=captcha i]" for name in ("action", "src", "name", "id", "class")) + ", .cf-turnstile"
)
_OTHER_PURPOSE = "textarea, select, input:is([type=password i], [type=email i], [name*=mail i])"
_SETS_COOKIE = re.compile(r"\.cookie\s*=")
_REQUESTS_AGAIN = re.compile(r"location(?:\.reload\s*\(|(?:\.href)?\s*=(?!=)|\.(?:replace|assign)\s*\()")


def placeholder_of(
    tree: turbohtml.Document, source: bytes, features: PageFeatures, text: str, code: str, may_be_parked: bool
) -> str:
    """`text` is the page's main text, and `code` that of its inline scripts. Empty for an ordinary page."""
    is_notice = features.bare and features.length < _SHORT_TEXT
    if not (is_notice or may_be_parked):
        return ""
    titles = (features.title, features.heading)
    markup = source[:_SOURCE_SEARCHED].decode("latin-1").lower() if features.bare else ""
    if may_be_parked and (
        any(announces(phrase("parked", "placeholders"), title) for title in titles)
        or (is_notice and phrase("parked", "placeholders").search(text.lower()))
        or (features.bare and phrase("parked_markup", "placeholders").search(markup))
    ):
        return Placeholder.PARKED
    if not is_notice:
        return ""
    has_captcha = tree.select_one(_CAPTCHA) and not tree.select_one(_OTHER_PURPOSE)
    tests_browser = not features.forwards_to and _SETS_COOKIE.search(code) and _REQUESTS_AGAIN.search(code)
    if has_captcha or tests_browser or phrase("wall_markup", "placeholders").search(markup.replace("\n", " ")):
        return Placeholder.WALL
    return Placeholder.OUTAGE if any(announces(phrase("outage", "placeholders"), title) for title in titles) else ""
