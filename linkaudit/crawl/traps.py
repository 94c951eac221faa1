"""Crawl traps: telling URLs that never end from a large site."""

import re
from collections import Counter

from linkaudit.core import urls
from linkaudit.core.models import Document, Failure, FailureCode, Link, Need, PageFeatures, Target
from linkaudit.store import Store

MAX_REPEATS = 3
MAX_SEGMENTS = 40
MAX_CLICKS = 5000
CALENDAR_CLICKS = 24
YEARS_BACK, YEARS_AHEAD = 30, 5
_VARIANT_BUDGET = 5000
_DUPLICATES_COMPARED = 20
_COST_KEY = "variant_cost "  # in the audit's state, before each path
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


def trap(why: str) -> Failure:
    return Failure(FailureCode.TRAP, f"was not read, as it looks like a crawl trap: {why}")


class TrapDetector:
    """Finds the traps that show only in what pages hold."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._costs = Counter({path: int(cost) for path, cost in store.state.with_prefix(_COST_KEY).items()})
        self._seen: set[int] = set()

    def note_variant(self, url: str, features: PageFeatures, leads_elsewhere: bool) -> None:
        """Add to a path's cost for a query that shows nothing new, as filters, sort orders and session ids do.

        A page that has its own title costs nothing, so `index.php?id=N` may serve a site of any size.
        """
        path, _, query = url.partition("?")
        names = [parameter.partition("=")[0] for parameter in query.split("&")]
        new_title = self._is_new(path, "title", features.title, features.heading)
        new_text = self._is_new(path, "text", features.digest) or features.words is None
        new_names = self._is_new(path, "names", *names)
        cost = 25 if not new_text else 10 if len(names) > 1 and (new_names or not new_title) else int(not new_title)
        if cost and not leads_elsewhere:
            self._costs[path] += cost
            self._store.state.set(_COST_KEY + path, str(self._costs[path]))

    def _is_new(self, *feature: object) -> bool:
        before = len(self._seen)
        self._seen.add(hash(feature))
        return len(self._seen) > before

    def refusal(self, target: Target) -> Failure | None:
        path, _, query = target.url.partition("?")
        is_spent = query and target.need & Need.CRAWL and target.depth and self._costs[path] >= _VARIANT_BUDGET
        return trap("endless variants of one page") if is_spent else None

    def repeats(self, target: Target, document: Document, features: PageFeatures) -> Failure | None:
        """For a short page that has the text of the pages above it, and leads deeper."""
        if not target.depth or features.words is None or target.need & Need.START_URL:
            return None
        duplicates_of = self._store.documents.urls_with_digest
        if len(duplicates_of(features.digest, 2)) < 2:
            return None
        if any(map(_leads_deeper, document.links)):
            folder = urls.folder_of(target.url)
            above = map(urls.folder_of, duplicates_of(features.digest, _DUPLICATES_COMPARED))
            is_trap = sum(folder != other and folder.startswith(other) for other in above) >= 2
        else:  # filters in the path, as in /shop/red/large
            below = f"{urls.path_of(target.url).rstrip('/')}/"
            starts = (below, urls.origin_of(target.url) + below)
            leads_below = any(link.href.startswith(starts) and link.href not in starts for link in document.links)
            is_trap = leads_below and len(duplicates_of(features.digest, MAX_DUPLICATES)) == MAX_DUPLICATES
        return trap("it repeats the pages above it") if is_trap else None


def _leads_deeper(link: Link) -> bool:
    return bool(link.kind & Need.VISIT) and "/" in link.href and link.href[0] not in "/#?." and ":" not in link.href
