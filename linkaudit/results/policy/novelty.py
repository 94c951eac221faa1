"""Which broken links are new: neither the baseline nor the last audit had them, or the template that they are in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from itertools import chain

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import printable
from linkaudit.parsers.inputs.report import page_key
from linkaudit.results.unlinked import dead_link_sources

Added = frozenset[str] | None  # the pages that newly link to a known target, or None if the target is not known
FEW_PAGES, _MANY_PAGES = 5, 10
_NEARLY_ALL = 0.8
_PAGES_SAMPLED = 100


def includes(added: Added, page: str | None) -> bool:
    """With no `page`, whether it includes any."""
    return added is None or (bool(added) if page is None else page in added)


class Novelty:
    def __init__(self, context: AuditContext) -> None:
        self._context, self._site, self._store = context, context.site, context.store
        self.templates = Templates(context)
        self.added = cache(self._added)
        self.beyond_baseline = cache(self._beyond_baseline)
        self._repeats = cache(context.store.results.repeats)
        self._last_audit: dict[str, set[str]] = {}
        if previous := context.store.previous():
            unsteady = {one.target_url: set[str]() for one in previous.history.all() if one.is_unsteady}
            self._last_audit = unsteady | dead_link_sources(previous)

    def is_new(self, target: str) -> bool:
        return includes(self.added(target), None)

    def _added(self, target: str) -> Added:
        added = self.beyond_baseline(target)
        if (before := self._last_audit.get(target)) is None:
            return added
        pages = self.pages_beyond(before, self._store.results.first_rows(Verdict.BROKEN, target))
        return pages if added is None else pages & added

    def _beyond_baseline(self, target: str) -> Added:
        """A baseline knows pages by their paths, and a link that has moved to another page is not new to it."""
        known, url = self._context.baseline, self._site.from_display(target)
        names = [urls.path_and_query(url)] if known and self._site.owns(url) else []
        before = next((known[one] for one in (*names, target.strip(), printable(target).strip()) if one in known), None)
        if before is None:
            return None
        rows = self._store.results.first_rows(Verdict.BROKEN, target) if before else []
        added = {row.source_url for row in rows if page_key(row.source_url) not in before}
        return self._own(rows, added, moved=len(before) - (len(rows) - len(added)))

    def pages_beyond(self, before: Collection[str], rows: list[Row]) -> frozenset[str]:
        """Of one target's rows. A page that is no longer read may be one of them under a new name."""
        pages = {row.source_url for row in rows}
        if not (before and (added := pages.difference(before))):
            return frozenset()
        lost = (self._store.targets.find(self._site.from_display(page)) for page in before if page not in pages)
        return self._own(rows, added, moved=sum(not (one and self._store.documents.has_links(one.id)) for one in lost))

    def _own(self, rows: list[Row], added: set[str], moved: int) -> frozenset[str]:
        """Without the pages that get the link from a known template, or repeat it. Empty if it may only have moved."""
        if not added or len(added) <= moved:
            return frozenset()
        # A link that a change puts into a template has no known pages, and so counts.
        for copies in self.templates.copies(rows):
            known, new = ([row for row in copies if (row.source_url in added) == is_new] for is_new in (False, True))
            added -= {row.source_url for row in self.templates.inherited(known, new)}
        added -= {row.source_url for row in rows if row.context and (row.source_url, row.target_url) in self._repeats()}
        shown = self._store.results.first_rows(Verdict.BROKEN, rows[0].target_url, only_open=True)
        return frozenset(row.source_url for row in shown if row.source_url in added and len(added) > moved)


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
