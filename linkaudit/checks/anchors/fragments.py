"""Whether a fragment names something on a page."""

import re
from collections.abc import Container
from urllib.parse import unquote


def anchor_in(fragment: str) -> str:
    """The part of a fragment that must be on the page; empty for a route, a text search or the top."""
    name = fragment.partition(":~:")[0].strip()
    return "" if name.startswith(("/", "!")) or name.lower() == "top" else name


def is_for_a_script(name: str) -> bool:
    """Parameters, as in `#tab=2`, or the `#0` that keeps a button from scrolling."""
    return name == "0" or "=" in unquote(name)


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
