"""Which broken links the baseline knows, and which a change has added."""

from functools import cache

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Verdict
from linkaudit.core.text import printable
from linkaudit.parsers.inputs.baseline import page_key
from linkaudit.results.policy.templates import Templates


class Baseline:
    def __init__(self, context: AuditContext) -> None:
        self._context = context
        self._site = context.site
        self._templates = Templates(context)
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
        results = self._context.store.results
        rows = [row for row in results.first_rows(Verdict.BROKEN, target, -1) if row.source_url]
        if len(rows) <= len(before):
            return frozenset()
        added = {row.source_url for row in rows if page_key(row.source_url) not in before}
        inherited: set[str] = set()
        # A link that a change puts into a template has no known pages, and so counts.
        for copies in self._templates.copies(rows):
            known, new = ([row for row in copies if (row.source_url in added) == is_new] for is_new in (False, True))
            inherited.update(row.source_url for row in self._templates.inherited(known, new))
        if len(rows) - len(inherited) <= len(before):
            return frozenset()
        return frozenset(row.source_url for row in results.open_rows(Verdict.BROKEN, target)) & (added - inherited)
