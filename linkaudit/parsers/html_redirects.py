"""Where a page sends its visitor without a click: by a refresh, by a script, or in a frame that is its only content."""

import re

import turbohtml
from turbohtml import Element

from linkaudit.core import urls

_LONGEST_DELAY = 10  # seconds. After a longer one, the visitor has seen the page
_SCRIPT_LENGTH = 4000
_DELAY = re.compile(r"\s*(\d{0,9})")
_NAVIGATION = re.compile(r"(?<![\w$])(?<!var )location(?:(?:\.href)?\s*=(?!=)|\.(?:replace|assign)\s*\()")
_CONDITION = re.compile(r"\b(?:if|switch)\s*\(|&&|\bfunction\s+\w|click|submit")
_TERM = re.compile(r"""\s*(?:(["'`])((?:(?!\1)[^\\$]|\\/)*)\1|(?:\w+\.)?location\.(pathname|search|hash))\s*(\+?)""")
_FRAGMENT_OR_QUERY = re.compile(r"[^;\n]*(?:hash|anchor|search)", re.I)


def is_prompt(refresh: str, is_brief: bool) -> bool:
    """For the value of a Refresh header or a meta element."""
    delay = _DELAY.match(refresh)
    return int((delay and delay[1]) or 0) <= (_LONGEST_DELAY if is_brief else 0)


def inline_code(scripts: list[Element]) -> str:
    return "\n".join(text for script in scripts if len(text := script.text) < _SCRIPT_LENGTH)


def navigates(code: str) -> bool:
    return _NAVIGATION.search(code) is not None


def address_in_script(code: str, url: str) -> str | None:
    """Only if the script always goes there, and builds the address from strings and the page's own URL."""
    navigation = _NAVIGATION.search(code)
    if navigation is None or _CONDITION.search(code, 0, navigation.start()):
        return None
    own = {"pathname": urls.path_of(url), "search": "".join(url.partition("?")[1:]), "hash": ""}
    address, position = "", navigation.end()
    while term := _TERM.match(code, position):
        address += own[term[3]] if term[3] else term[2].replace("\\/", "/")
        position = term.end()
        if not term[4]:
            return None if code.startswith((".", "?"), position) else address
    return address if address and _FRAGMENT_OR_QUERY.match(code, position) else None


def framed_address(tree: turbohtml.Document, base: str) -> str | None:
    """For a page with no text. A registrar's "masked forwarding" puts the real site in a frame."""
    sources = (urls.resolve(frame.attr("src") or "", base) or "" for frame in tree.select("frame[src], iframe[src]"))
    framed = [url for url in sources if url.startswith(urls.WEB) and url != base]
    return framed[0] if len(framed) == 1 and urls.host_of(framed[0]) != urls.host_of(f"{base}///") else None
