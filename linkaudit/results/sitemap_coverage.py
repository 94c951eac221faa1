"""Where the sitemap and the site's own links disagree."""

from collections.abc import Iterator

from linkaudit.checks.verdicts import downgraded
from linkaudit.core import urls
from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import Link, Outcome, Reason, Target, Verdict
from linkaudit.core.rows import Row
from linkaudit.results.scan import Scan
from linkaudit.store import Store

_ORPHAN = Outcome(Verdict.WARNING, Reason.ORPHAN, "is in the sitemap, but no page links to it")
_UNLISTED = Outcome(Verdict.WARNING, Reason.NOT_IN_SITEMAP, "is a page of the site that the sitemap lacks")
_REDIRECTS = Outcome(Verdict.WARNING, Reason.TEMPORARY_REDIRECT, "is in the sitemap, but redirects")


def coverage_warnings(scan: Scan, sitemap_url: str, read_every_page: bool) -> Iterator[Row]:
    """What is linked or listed nowhere can be said only if every page and sitemap was read."""
    store = scan.store
    ends = {target.id: scan.checker.chain(target)[0][-1].id for target in store.targets.redirecting()}

    def end_of(ref: int) -> int:
        id_ = scan.url_id_of(ref)
        return ends.get(id_, id_)

    size = store.targets.last_id + 1
    is_linked, is_listed = bytearray(size), bytearray(size)
    pages, sitemaps = [], []
    for id_, url, kind, refs in store.documents.sources():
        if kind == "sitemap":
            sitemaps.append((id_, url))
        elif id_ in scan.error_pages or kind == "list" or url in scan.unlinked:
            continue
        elif kind == "page":
            pages.append(id_)
        for end in set(map(end_of, refs)) - {id_}:
            (is_listed if kind == "sitemap" else is_linked)[end] = 1
    for id_, url in sitemaps:
        seen: set[int] = set()
        for ref, link in zip(store.documents.refs(id_), store.documents.links(id_), strict=True):
            is_orphan = read_every_page and not is_linked[end_of(ref)]
            warning = _REDIRECTS if ref in ends else is_orphan and _ORPHAN
            if warning and link.kind == LinkKind.ENTRY and ref not in seen:
                yield from _row(scan, url, store.targets.get(scan.url_id_of(ref)), link, warning, 1)
            seen.add(ref)
    for page in (store.targets.get(id_) for id_ in pages if read_every_page and not is_listed[id_]):
        if _belongs_in_a_sitemap(store, page, is_listed):
            yield from _row(scan, sitemap_url, page, Link("", LinkKind.ENTRY, "sitemap"), _UNLISTED, 0)


def _belongs_in_a_sitemap(store: Store, page: Target, is_listed: bytearray) -> bool:
    features, folder = store.documents.features(page.id), urls.folder_of(page.url)
    is_own_page = features and not (features.noindex or features.refresh) and features.canonical in (None, page.url)
    variants = (folder, f"{folder}index.html") if page.url in (folder, f"{folder}index.html") else ()
    has_listed_twin = any(one and is_listed[one.id] for one in map(store.targets.find, variants))
    return bool(is_own_page) and "?" not in page.url and not has_listed_twin


def _row(scan: Scan, source_url: str, target: Target, link: Link, warning: Outcome, count: int) -> Iterator[Row]:
    outcome = scan.checker.check(target)[0].outcome
    if outcome.verdict == Verdict.OK and target.url in scan.site and target.need & Markup.VISIT:
        scan.row_maker.downgraded.add(target.id)
        yield scan.row_maker.row(source_url, target.url, link, downgraded(outcome, warning), count)
