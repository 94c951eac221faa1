"""The places where a made-up address is requested: a folder, or the value in a query that picks a page."""

import re
import secrets
from typing import NamedTuple

from linkaudit.core import urls
from linkaudit.core.models import ANY_VALUE
from linkaudit.core.patterns import PARAMETERS

_ENDING = re.compile(r"(?<=[^/])(?:/|\.(?:s?html?|php|aspx?|jsp))$")


class Place(NamedTuple):
    """A server may treat paths that end in "/" or ".html" differently from others."""

    folder: str  # or a URL that has ANY_VALUE in its query
    ending: str = ""


def beside(url: str) -> Place:
    ending = _ENDING.search(urls.path_of(url))
    return Place(urls.parent_of(url), ending[0] if ending else "")


def in_query(url: str) -> Place | None:
    """For `view.php?id=7`. The other parameters stay as they are, except those for tracking."""
    address, _, query = url.partition("?")
    if not query or ANY_VALUE in url or urls.names_a_file(url):
        return None
    pairs = [pair.partition("=") for pair in query.split("&")]
    pairs = [pair for pair in pairs if pair[0].lower() not in PARAMETERS["tracking"]]
    ranks = [_rank(name.lower(), value) for name, _, value in pairs]
    # A search that finds nothing says so, whatever the other values are.
    if not any(ranks) or any(name.lower() in PARAMETERS["searching"] for name, _, _ in pairs):
        return None
    chosen = ranks.index(max(ranks))
    pairs[chosen] = (pairs[chosen][0], "=", ANY_VALUE)
    return Place(f"{address}?{'&'.join(map(''.join, pairs))}")


def holding(url: str) -> list[str]:
    """The `folder` of each place whose probe may say something about the URL, innermost first."""
    place = in_query(url)
    return [*([place.folder] if place else []), *reversed(urls.folders_above(url))]


def _rank(name: str, value: str) -> int:
    """How surely a parameter picks the page. 0 if it doesn't."""
    if not value or name in PARAMETERS["state"]:
        return 0
    if name.endswith("id"):
        return 3
    return 2 if name in PARAMETERS["naming"] else int(value.isdecimal() and name not in PARAMETERS["paging"])


def made_up_url(place: Place, like: str = "") -> str:
    """A script may reject a name where the link `like` has a number."""
    name = f"linkaudit-{secrets.token_hex(8)}0"  # with a digit, so that its echo is not counted as a word
    if "?" not in place.folder:
        return f"{place.folder}{name}{place.ending}"
    parameter = re.split("[?&]", place.folder.partition(ANY_VALUE)[0])[-1]
    if re.search(rf"[?&]{re.escape(parameter)}\d+(?:&|$)", like):
        name = str(2_000_000_000 + secrets.randbelow(100_000_000))  # it fits a 32-bit column
    return place.folder.replace(ANY_VALUE, name)
