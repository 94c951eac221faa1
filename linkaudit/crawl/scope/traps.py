"""Crawl traps in paths, such as a relative link that leads one folder deeper on every page."""

from collections import Counter

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, Failure, FailureCode, Link, PageFeatures, Target
from linkaudit.store import Store

MAX_REPEATS = 3
MAX_SEGMENTS = 40
MAX_CLICKS = 5000
_DUPLICATES_COMPARED = 20
_MIN_FILTER_SEGMENTS = 3


def trap_in(url: str, depth: int) -> Failure | None:
    """Why a page that is `depth` clicks from the start should not be read, by its URL alone."""
    if depth > MAX_CLICKS:
        return _trap(f"over {MAX_CLICKS:,} clicks from the start")
    if (path := urls.path_of(url)).count("/") > MAX_REPEATS:
        segments = path.split("/")
        names = Counter(segment for segment in segments if segment and not segment.isdigit())
        if len(segments) > MAX_SEGMENTS or max(names.values(), default=0) > MAX_REPEATS:
            return _trap("a path that repeats itself")
    return None


def _trap(why: str) -> Failure:
    return Failure(FailureCode.TRAP, f"was not read, as it looks like a crawl trap: {why}")


def trap_in_page(store: Store, target: Target, document: Document, features: PageFeatures) -> Failure | None:
    if not target.depth or target.need & Need.START_URL or "?" in target.url:
        return None
    if _combines_filters(store, target.url, document):
        return _trap("its path combines filters")
    if features.words is None:
        return None
    copies = store.documents.urls_with_digest(features.digest, _DUPLICATES_COMPARED)
    folder = urls.folder_of(target.url)
    above = sum(folder != other and folder.startswith(other) for other in map(urls.folder_of, copies))
    return _trap("it repeats the pages above it") if above >= 2 and any(map(_leads_deeper, document.links)) else None


def _combines_filters(store: Store, url: str, document: Document) -> bool:
    """True for /shop/red/large if it links to /shop/red/large/new and more like it, and each name is also in /shop."""
    if urls.path_of(url).rstrip("/").count("/") < _MIN_FILTER_SEGMENTS:
        return False
    own, end = url.rstrip("/"), "/" * url.endswith("/")
    start, _, last = own.rsplit("/", 2)

    def is_a_filter(name: str) -> bool:
        return not name.isdigit() and store.targets.id_and_need(f"{start}/{name}{end}") is not None

    if not is_a_filter(last):
        return False
    targets = (urls.resolve(link.href, document.base or url) or "" for link in document.links)
    below = {target.removeprefix(f"{own}/").rstrip("/") for target in targets if target.startswith(f"{own}/")} - {""}
    return len(below) >= 2 and all(map(is_a_filter, below))


def _leads_deeper(link: Link) -> bool:
    return bool(link.kind & Markup.VISIT) and "/" in link.href and link.href[0] not in "/#?." and ":" not in link.href
