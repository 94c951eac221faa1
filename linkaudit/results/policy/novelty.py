"""Which broken links are new: those that neither the baseline nor the last audit had."""

from collections.abc import Collection
from functools import cache, cached_property

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import printable
from linkaudit.parsers.inputs.baseline import page_key
from linkaudit.results.policy.templates import Templates
from linkaudit.results.unlinked import dead_link_sources

Added = frozenset[str] | None  # the pages that newly link to a known target, or None if the target is not known


def includes(added: Added, page: str) -> bool:
    return added is None or page in added


class Novelty:
    def __init__(self, context: AuditContext) -> None:
        self._context, self._site, self._store = context, context.site, context.store
        self.templates = Templates(context)
        self.added = cache(self._added)
        self.beyond_baseline = cache(self._beyond_baseline)
        self._last_audit: dict[str, set[str]] = {}
        if previous := context.store.previous():
            unsteady = {one.target_url: set[str]() for one in previous.history.all() if one.is_unsteady}
            self._last_audit = unsteady | dead_link_sources(previous)

    def is_new(self, target: str) -> bool:
        return self.added(target) != frozenset()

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
        added -= {row.source_url for row in rows if row.context and (row.source_url, row.target_url) in self._repeats}
        shown = self._store.results.first_rows(Verdict.BROKEN, rows[0].target_url, only_open=True)
        return frozenset(row.source_url for row in shown if row.source_url in added and len(added) > moved)

    @cached_property
    def _repeats(self) -> set[tuple[str, str]]:
        return self._store.results.repeats()
