"""Telling a space of URLs that never ends from a large site."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from linkaudit.core import urls
from linkaudit.core.models import PageFeatures

MAX_REPEATS = 3
MAX_SEGMENTS = 40
MAX_CLICKS = 5000
CALENDAR_CLICKS = 24
YEARS_BACK, YEARS_AHEAD = 30, 5
VARIANT_BUDGET = 5000
MAX_DUPLICATES = 200

_MONTH = r"(?:0?[1-9]|1[0-2])"
_YEAR = re.compile(
    rf"(?<!\d)(\d{{4}})[-/]{_MONTH}(?!\d)|[?&](?:\w*year|yr?)=(\d{{1,5}})(?!\d)"
    r"|[?&]\w*(?:date|day|month)=(\d{4})(?:0[1-9]|1[0-2])(?:\d\d)?(?!\d)",
    re.I,
)
_UNIX_TIME = re.compile(r"[?&]\w*(?:time|timestamp|date|day|month)=(\d{9,10})(?!\d)", re.I)
_SECONDS_A_YEAR = 31_556_952


def _year_in(url: str) -> int | None:
    if date := _YEAR.search(urls.path_and_query(url)):
        return int(date[date.lastindex or 0])
    return 1970 + int(moment[1]) // _SECONDS_A_YEAR if (moment := _UNIX_TIME.search(url)) else None


def trap_in(url: str, source_url: str, depth: int, this_year: int) -> str | None:
    """Why a page that is `depth` clicks from the start should not be read, judging by its address."""
    address = urls.path_and_query(url)
    if depth > MAX_CLICKS:
        return f"over {MAX_CLICKS:,} clicks from the start"
    if depth > CALENDAR_CLICKS and (year := _year_in(url)) and (source_year := _year_in(source_url)):
        is_next_to_source = abs(year - source_year) <= 1  # or it is only an id that looks like a date
        if is_next_to_source and not this_year - YEARS_BACK <= year <= this_year + YEARS_AHEAD:
            return "a calendar that has no end"
    if address.count("/") > MAX_REPEATS:
        segments = urls.without_query(address).split("/")
        names = Counter(segment for segment in segments if segment and not segment.isdigit())
        if len(segments) > MAX_SEGMENTS or max(names.values(), default=0) > MAX_REPEATS:
            return "a path that repeats itself"
    return None


def is_nested_in(url: str, other: str) -> bool:
    inner, outer = urls.folder_of(url), urls.folder_of(other)
    return inner != outer and inner.startswith(outer)


@dataclass(slots=True)
class _Variants:
    cost: int = 0
    seen: set[int] = field(default_factory=set)

    def is_new(self, *feature: object) -> bool:
        before = len(self.seen)
        self.seen.add(hash(feature))
        return len(self.seen) > before


class QueryVariants:
    """Charges each path for query strings that show nothing new, as filters, sort orders and session ids do.

    A page that has its own title is free, so `index.php?id=N` may serve a site of any size.
    """

    def __init__(self, costs: dict[str, str]) -> None:
        self._paths = {path: _Variants(int(cost)) for path, cost in costs.items()}

    def note(self, url: str, features: PageFeatures, led_elsewhere: bool) -> int:
        """Returns the cost of the path so far."""
        path, _, query = url.partition("?")
        variants = self._paths.setdefault(path, _Variants())
        names = [parameter.partition("=")[0] for parameter in query.split("&")]
        new_title = variants.is_new("title", features.title, features.heading)
        new_text = variants.is_new("text", features.digest) or features.words is None
        new_names = variants.is_new("names", *names)
        if led_elsewhere:
            return variants.cost
        if not new_text:
            variants.cost += 25
        elif len(names) > 1 and (new_names or not new_title):
            variants.cost += 10
        elif not new_title:
            variants.cost += 1
        return variants.cost

    def is_exhausted(self, url: str) -> bool:
        path, _, query = url.partition("?")
        return bool(query) and path in self._paths and self._paths[path].cost >= VARIANT_BUDGET
