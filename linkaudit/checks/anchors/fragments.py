"""Whether a fragment names something on a page."""

import re
from collections.abc import Container
from urllib.parse import unquote

_LINES = re.compile(r"(l|line(?:number)?[-.]?|)(\d+)(?:-\1?(\d+))?", re.I)
_FEWEST_LINES = 30  # a page with fewer numbered anchors may number its sections, and 1-2 may have been one


def anchor_in(fragment: str) -> str:
    """The part of a fragment that must be on the page; empty for a route, a text search or the top."""
    name = fragment.partition(":~:")[0].strip()
    return "" if name.startswith(("/", "!")) or name.lower() == "top" else name


def is_for_a_script(name: str, anchors: Container[str]) -> bool:
    """Parameters, as in `#tab=2`, the `#0` that keeps a button from scrolling, or lines of a listing."""
    if lines := _LINES.fullmatch(name):
        is_unnumbered = bool(lines[1]) and f"{lines[1]}1" not in anchors
        return name == "0" or is_unnumbered or has_lines(name, anchors, fewest=1)
    return "=" in unquote(name)


def has_lines(name: str, anchors: Container[str], fewest: int = _FEWEST_LINES) -> bool:
    """For a range such as `#12-30`, which a script selects in a listing with an anchor on each line."""
    lines = _LINES.fullmatch(name)
    return lines is not None and all(f"{lines[1]}{one}" in anchors for one in (*lines.groups(lines[2])[1:], fewest))


def is_present(name: str, anchors: Container[str]) -> bool:
    """Browsers try the fragment as it is, then percent-decoded."""
    return name in anchors or unquote(name) in anchors


def is_present_with_prefix(name: str, anchors: Container[str]) -> bool:
    """Code hosts prefix the anchors of rendered Markdown, and a script of theirs makes up for it."""
    return is_present(name, anchors) or any(is_present(f"user-content-{one}", anchors) for one in (name, name.lower()))


def missing_in_pdf(fragment: str, destinations: Container[str]) -> str | None:
    """What a PDF lacks for this fragment. `destinations` has the named ones, and `page=N` for each page."""
    for parameter in re.split("[&#]", fragment):
        key, equals, value = parameter.partition("=")
        if key.lower() == "page" and (number := re.match(r"0*(\d+)", value)):
            if f"page={number[1]}" not in destinations:
                return f"the PDF has no page {number[1]}"
        elif parameter and (not equals or key.lower() == "nameddest") and not is_present(value or key, destinations):
            return f"the PDF has no destination {unquote(value or key)}"
    return None
