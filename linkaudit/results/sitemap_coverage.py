"""Where the sitemap and the site's own links disagree."""

from collections.abc import Iterator

from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker
from linkaudit.checks.verdicts import downgraded
from linkaudit.core import urls
from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import Link, Outcome, Reason, Target, Verdict
from linkaudit.core.rows import Row
from linkaudit.results.scan import Scan

_ORPHAN = Outcome(Verdict.WARNING, Reason.ORPHAN, "is in the sitemap, but no page links to it")
_UNLISTED = Outcome(Verdict.WARNING, Reason.NOT_IN_SITEMAP, "is a page of the site that the sitemap lacks")
_REDIRECTS = Outcome(Verdict.WARNING, Reason.TEMPORARY_REDIRECT, "is in the sitemap, but redirects")


class SitemapCoverage:
    def __init__(self, context: AuditContext, checker: LinkChecker, scan: Scan) -> None:
        self._store = store = context.store
        self._site = context.site
        self._checker = checker
        self._scan = scan
        self._ends = {target.id: checker.chain(target)[0][-1].id for target in store.targets.redirecting()}

    def _end_of(self, ref: int) -> int:
        id_ = self._scan.url_id_of(ref)
        return self._ends.get(id_, id_)

    def rows(self, sitemap_url: str, read_every_page: bool) -> Iterator[Row]:
        """What is linked or listed nowhere can be said only if every page and sitemap was read."""
        size = self._store.targets.last_id + 1
        is_linked, is_listed = bytearray(size), bytearray(size)
        pages, sitemaps = [], []
        for id_, url, kind, refs in self._store.documents.sources():
            if kind == "sitemap":
                sitemaps.append((id_, url))
            elif id_ in self._scan.error_pages or kind == "list" or url in self._scan.unlinked:
                continue
            elif kind == "page":
                pages.append(id_)
            for end in set(map(self._end_of, refs)) - {id_}:
                (is_listed if kind == "sitemap" else is_linked)[end] = 1
        for id_, url in sitemaps:
            seen: set[int] = set()
            for ref, link in zip(self._store.documents.refs(id_), self._store.documents.links(id_), strict=True):
                if ref in seen:
                    continue
                seen.add(ref)
                is_orphan = read_every_page and not is_linked[self._end_of(ref)]
                warning = _REDIRECTS if ref in self._ends else is_orphan and _ORPHAN
                if warning and link.kind == LinkKind.ENTRY:
                    yield from self._row(url, self._store.targets.get(self._scan.url_id_of(ref)), link, warning, 1)
        for id_ in (id_ for id_ in pages if read_every_page and not is_listed[id_]):
            target = self._store.targets.get(id_)
            if self._belongs_in_a_sitemap(target, is_listed):
                yield from self._row(sitemap_url, target, Link("", LinkKind.ENTRY, "sitemap"), _UNLISTED, 0)

    def _belongs_in_a_sitemap(self, page: Target, is_listed: bytearray) -> bool:
        features, folder = self._store.documents.features(page.id), urls.folder_of(page.url)
        is_own_page = features and not (features.noindex or features.refresh) and features.canonical in (None, page.url)
        variants = (folder, f"{folder}index.html") if page.url in (folder, f"{folder}index.html") else ()
        has_listed_twin = any(one and is_listed[one.id] for one in map(self._store.targets.find, variants))
        return bool(is_own_page) and "?" not in page.url and not has_listed_twin

    def _row(self, source_url: str, target: Target, link: Link, warning: Outcome, count: int) -> Iterator[Row]:
        outcome = self._checker.check(target)[0].outcome
        if outcome.verdict == Verdict.OK and target.url in self._site and target.need & Markup.VISIT:
            self._scan.row_maker.downgraded.add(target.id)
            yield self._scan.row_maker.row(source_url, target.url, link, downgraded(outcome, warning), count)
