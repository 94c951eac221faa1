"""Which broken links the baseline knows, and which a change has added."""

from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import chain

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Row, Verdict
from linkaudit.core.text import printable
from linkaudit.parsers.baseline import page_key

_NEARLY_ALL = 0.8
_FEW_PAGES, _MANY_PAGES = 5, 10
_PAGES_SAMPLED = 100


class Baseline:
    def __init__(self, context: AuditContext) -> None:
        self._context = context
        self._site = context.site
        self.added_pages = cache(self._added_pages)

    def pages_before(self, target: str) -> set[str] | None:
        """None for a target that was not broken then. A list of targets alone names no page."""
        if not (known := self._context.baseline):
            return None
        url = self._site.from_display(target)
        names = [urls.path_and_query(url)] if self._site.owns(url) else []
        names += [target.strip(), printable(target).strip()]
        return next((known[name] for name in names if name in known), None)

    def _added_pages(self, target: str) -> frozenset[str]:
        """The pages with a new link to a known target. There are none if its links have only moved."""
        if not (before := self.pages_before(target)):
            return frozenset()
        rows = [row for row in self._context.store.results.first_rows(Verdict.BROKEN, target, -1) if row.source_url]
        if len(rows) <= len(before):
            return frozenset()
        added = {row.source_url for row in rows if page_key(row.source_url) not in before}
        copies: defaultdict[tuple[object, ...], tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
        for row in rows:
            link = (row.source_file, row.source_line) if self._has_own_source(row) else (row.element, row.link_text)
            known, new = copies[link]
            (new if row.source_url in added else known).append(row)
        inherited = {row.source_url for known, new in copies.values() for row in self._inherited(known, new)}
        return frozenset(added - inherited if len(rows) - len(inherited) > len(before) else ())

    def _has_own_source(self, row: Row) -> bool:
        """False if its file is a built page, which doesn't show where the link was written."""
        if not row.source_file:
            return False
        return bool(self._context.options.source) or not row.source_file.lower().endswith(("html", ".htm"))

    def _inherited(self, known: list[Row], new: list[Row]) -> list[Row]:
        """The new links that come from a template. One that a change puts into a template has no known pages."""
        if not (known and new):
            return []
        if self._has_own_source(new[0]):
            return new
        known_under, new_under = (Counter(chain.from_iterable(map(self._folders, rows))) for rows in (known, new))
        covered = {
            folder
            for folder, count in known_under.items()
            if count > 1 and count + new_under[folder] >= self._pages_under[folder] * _NEARLY_ALL
        }
        if not (others := [row for row in new if covered.isdisjoint(self._folders(row))]):
            return new
        sample = known[:: max(1, len(known) // _PAGES_SAMPLED)]
        neighbours = Counter(chain.from_iterable(map(self._neighbours, sample)))
        enough = max(_FEW_PAGES, min(max(self._pages_under.values(), default=0) / 2, _MANY_PAGES))
        own = {row.source_url for row in others if all(neighbours[one] < enough for one in self._neighbours(row))}
        return [row for row in new if row.source_url not in own]

    def _folders(self, row: Row) -> list[str]:
        url = self._site.from_display(row.source_url)
        return urls.folders_above(url) if url.startswith(urls.WEB) else []

    def _neighbours(self, row: Row) -> list[tuple[int, str | None]]:
        """The text of the links before and after it. In a template, one of them is the same on each page."""
        store = self._context.store
        page = store.targets.find(self._site.from_display(row.source_url))
        links = store.documents.links(page.id) if page else []
        texts = [None, *(link.text or link.href for link in links), None]
        for index, link in enumerate(links, 1):
            if (link.href, link.line or None) == (row.href, row.line):
                return [(side, texts[index + side]) for side in (-1, 1)]
        return []

    @cached_property
    def _pages_under(self) -> Counter[str]:
        pages = self._context.store.documents.page_urls()
        return Counter(folder for url in pages for folder in urls.folders_above(url))
