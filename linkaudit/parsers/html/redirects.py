"""Where a page sends its visitor without a click: by a refresh, by a script, or in a frame that is its only content."""

import re

from turbohtml import Element, Node

from linkaudit.core import urls

_LONGEST_DELAY = 10  # seconds. After a longer one, the visitor has seen the page
_SCRIPT_LENGTH = 4000
_VISIBLE_FRAME = (
    ":is(frame, iframe)[src]:not([hidden], [width='0'], [width='1'], [style*='display:none'], [style*='display: none'])"
)
_DELAY = re.compile(r"\s*(\d{0,9})")
_COMMENT = re.compile(r"/\*.*?\*/|(?:^|(?<=[\s;{}]))//[^\n]*", re.S)
_NAVIGATION = re.compile(
    r"(?<![\w$.])(?<!var )(?<!let )(?<!const )(?:(?:window|document|top|self|parent)\.)*"
    r"location(?:(?:\.href)?\s*=(?![=>])|\.(?:replace|assign)\s*\()"
)
# A condition, or a function that something else must call.
_CONDITION = re.compile(
    r"\b(?:if|switch)\s*\(|&&|\bfunction\s+\w|click|submit|\w(?<!onload)\s*=\s*(?:function|\(?[\w, ]{0,40}\)?\s*=>)"
)
_LONG_TIMER = re.compile(r",\s*(?:\d{5}(?<!10000)|\d{6}|\d+\s*\*)")
_TERM = re.compile(r"""\s*(?:(["'`])((?:(?!\1)[^\\$]|\\/)*)\1|(?:\w+\.)?location\.(pathname|search|hash))\s*(\+?)""")
_FRAGMENT_OR_QUERY = re.compile(r"[\s(]*[\w.]*(?:hash|anchor|search)", re.I)


def is_prompt(refresh: str, is_brief: bool) -> bool:
    """For the value of a Refresh header or a meta element."""
    delay = _DELAY.match(refresh)
    return int((delay and delay[1]) or 0) <= (_LONGEST_DELAY if is_brief else 0)


def inline_code(scripts: list[Element]) -> str:
    return "\n".join(_COMMENT.sub("", text) for script in scripts if len(text := script.text) < _SCRIPT_LENGTH)


def navigates(code: str) -> bool:
    return _NAVIGATION.search(code) is not None


def line_of_navigation(tree: Node) -> int:
    """0 if no script navigates."""
    for script in tree.select("script"):
        code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), script.text[:_SCRIPT_LENGTH])
        if script.source_line and (navigation := _NAVIGATION.search(code)):
            return script.source_line + code.count("\n", 0, navigation.start())
    return 0


def address_in_script(code: str, url: str) -> str | None:
    """Only if the script always goes there, and builds the address from strings and the page's own URL."""
    navigation = _NAVIGATION.search(code)
    if navigation is None or _CONDITION.search(code, 0, navigation.start()):
        return None
    if "setTimeout" in code and _LONG_TIMER.search(code, navigation.end()):
        return None
    own = {"pathname": urls.path_of(url), "search": "".join(url.partition("?")[1:]), "hash": ""}
    address, position = "", navigation.end()
    while term := _TERM.match(code, position):
        address += own[term[3]] if term[3] else term[2].replace("\\/", "/")
        position = term.end()
        if not term[4]:
            return None if code.startswith((".", "?"), position) else address
    return address if address and _FRAGMENT_OR_QUERY.match(code, position) else None


def framed_address(tree: Node, base: str) -> str | None:
    """For a page with no text. A registrar's "masked forwarding" puts the real site in a frame."""
    sources = (urls.resolve(frame.attr("src") or "", base) or "" for frame in tree.select(_VISIBLE_FRAME))
    framed = [url for url in sources if url.startswith(urls.WEB) and url != base]
    is_alone = len(framed) == 1 and not tree.select_one("img, video, audio, embed, object, canvas")
    return framed[0] if is_alone and urls.host_of(framed[0]) != urls.host_of(f"{base}///") else None
