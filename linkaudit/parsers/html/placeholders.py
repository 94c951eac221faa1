"""Pages that stand in for a site's own: a bot wall, an outage notice, or the page of a parked or suspended domain."""

import re

from turbohtml import Node

from linkaudit import data
from linkaudit.core.models import PageFeatures, Placeholder
from linkaudit.parsers.phrases import announces, mentions, mentions_missing

_SHORT_TEXT = 1000
_SOURCE_SEARCHED = 200_000
_SELECTORS = data.load("html")["selectors"]
_SETS_COOKIE = re.compile(r"\.cookie\s*=")
_LOADS_SCRIPT = re.compile(r"<script[^>]{0,200}\ssrc\s*=")
_MISSING_STATUS = re.compile(r"(?<![\w.,-])(?:404|410)(?![\w-]|[.,]\d)")
_REQUESTS_AGAIN = re.compile(r"location(?:\.reload\s*\(|(?:\.href)?\s*=(?!=)|\.(?:replace|assign)\s*\()")


def placeholder_of(tree: Node, source: bytes, features: PageFeatures, text: str, code: str, is_external: bool) -> str:
    """`text` is the page's main text, and `code` that of its inline scripts. Empty for an ordinary page."""
    is_notice = features.bare and features.length < _SHORT_TEXT
    if not (is_notice or is_external):
        return ""
    markup = source[:_SOURCE_SEARCHED].decode("latin-1").lower().replace("\n", " ") if features.bare else ""
    words = f"{features.title}\n{text}".lower() if is_notice else ""
    titles = (features.title, features.heading)
    is_providers = is_external and mentions("provider_texts", words)
    if is_external and (
        announces("parked_titles", *titles)
        or mentions("parked_texts", words)
        or mentions("parked_markup", markup)
        or (is_providers and (announces("coming_soon_titles", *titles) or mentions("coming_soon_texts", words)))
    ):
        return Placeholder.PARKED
    if not is_notice:
        return ""
    has_captcha = tree.select_one(_SELECTORS["captcha"]) and not tree.select_one(_SELECTORS["not_in_a_wall"])
    tests_browser = not features.forwards_to and _SETS_COOKIE.search(code) and _REQUESTS_AGAIN.search(code)
    # A wall may hide its reload in encoded text. An application would load a script or show something.
    is_blank = is_external and not (features.length or features.title or features.forwards_to)
    only_sets_cookie = is_blank and _SETS_COOKIE.search(markup) and not _LOADS_SCRIPT.search(markup)
    if has_captcha or tests_browser or only_sets_cookie or mentions("wall_markup", markup):
        return Placeholder.WALL
    if is_external and _MISSING_STATUS.search(words) and mentions_missing(_MISSING_STATUS.sub("", words)):
        return Placeholder.ERROR
    # The site's own page with a link to follow may be an announcement.
    may_be_outage = is_external or not tree.select_one(_SELECTORS["link_in_site"])
    is_outage = may_be_outage and (announces("outage_titles", *titles) or mentions("outage_texts", words))
    return Placeholder.OUTAGE if is_outage else ""
