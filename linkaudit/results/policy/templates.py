"""Which links come from a template that many pages share."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.rows import Row

FEW_PAGES, _MANY_PAGES = 5, 10
_NEARLY_ALL = 0.8
_PAGES_SAMPLED = 100


class Templates:
    def __init__(self, context: AuditContext) -> None:
        self._context = context
        self._site = context.site

    def copies(self, rows: Iterable[Row]) -> Iterable[list[Row]]:
        """Groups a target's rows by the link that they may be copies of."""
        groups: defaultdict[tuple[object, ...], list[Row]] = defaultdict(list)
        for row in rows:
            link = (row.source_file, row.source_line) if self._has_own_source(row) else (row.element, row.link_text)
            groups[link].append(row)
        return groups.values()

    def _has_own_source(self, row: Row) -> bool:
        """False if its file is a built page, which doesn't show where the link was written."""
        if not row.source_file:
            return False
        return bool(self._context.options.source) or not row.source_file.lower().endswith(("html", ".htm"))

    def inherited(self, known: list[Row], new: list[Row]) -> list[Row]:
        """The copies in `new` that come from the same template as those in `known`. The two may overlap."""
        pages = {row.source_url for row in (*known, *new)}
        if not (known and new) or len(pages) < 2:
            return []
        if self._has_own_source(new[0]):
            return new
        known_under = Counter(folder for row in known for folder in self._folders(row.source_url))
        all_under = Counter(chain.from_iterable(map(self._folders, pages)))
        covered = {
            folder
            for folder, count in known_under.items()
            if count > 1 and all_under[folder] >= self._pages_under[folder] * _NEARLY_ALL
        }
        if not (others := [row for row in new if covered.isdisjoint(self._folders(row.source_url))]):
            return new
        sample = known[:: max(1, len(known) // _PAGES_SAMPLED)]
        neighbours = Counter(chain.from_iterable(map(self._neighbours, sample)))
        enough = max(FEW_PAGES, min(max(self._pages_under.values(), default=0) / 2, _MANY_PAGES))
        own = {row.source_url for row in others if all(neighbours[one] < enough for one in self._neighbours(row))}
        return [row for row in new if row.source_url not in own]

    def _folders(self, page: str) -> list[str]:
        url = self._site.from_display(page)
        return urls.folders_above(url) if url.startswith(urls.WEB) else []

    def _neighbours(self, row: Row) -> list[tuple[int, str | None]]:
        """The text of the links before and after it. In a template, one of them is the same on each page."""
        store = self._context.store
        page = store.targets.find(self._site.from_display(row.source_url))
        links = list(store.documents.links(page.id)) if page else []
        texts = [None, *(link.text or link.href for link in links), None]
        for index, link in enumerate(links, 1):
            if (link.href, link.line or None) == (row.href, row.line):
                return [(side, texts[index + side]) for side in (-1, 1)]
        return []

    @cached_property
    def _pages_under(self) -> Counter[str]:
        pages = self._context.store.documents.page_urls()
        return Counter(folder for url in pages for folder in urls.folders_above(url))
