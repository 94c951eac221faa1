"""What changed since the last audit of the site."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from linkaudit.checks import fragments
from linkaudit.checks.links import LinkChecker, is_flaky, is_gone, was_requested, works
from linkaudit.core import urls
from linkaudit.core.models import Need, Verdict
from linkaudit.core.site import Site
from linkaudit.store import Store
from linkaudit.store.history import Change, HistoryEntry

_SOURCES_KEPT = 200


class HistoryBuilder:
    def __init__(
        self, store: Store, site: Site, checker: LinkChecker, is_linked: Callable[[int], bool], read_every_page: bool
    ) -> None:
        self._store = store
        self._site = site
        self._checker = checker
        self._is_linked = is_linked
        self._read_every_page = read_every_page  # a page that this audit never met is no longer part of the site

    def entries(self, previous: Store | None, now: float, may_fix: bool) -> Iterator[HistoryEntry]:
        """Each target that is broken, failing, or was so last time."""
        before = {one.target_url: one for one in previous.history.all()} if previous else {}
        before = {target: one for target, one in before.items() if one.change != Change.FIXED}
        results = self._store.results
        for verdict in (Verdict.BROKEN, Verdict.UNVERIFIED):
            for total in results.totals(verdict):
                old = before.pop(total.target, None)
                was_broken = old is not None and old.change is not None
                flaky = is_flaky(total.reason, total.status_code) and not self._site.owns(
                    self._site.unshown(total.final_url or total.target)
                )
                failing_since, failures = (old.failing_since, old.failures) if old and flaky else (None, 0)
                if flaky and self._was_requested(total.final_url or total.target):
                    failing_since, failures = failing_since or now, failures + 1
                if verdict == Verdict.BROKEN:
                    sources = [row.source_url for row in results.first_rows(verdict, total.target, _SOURCES_KEPT)]
                    change, first_seen = (Change.STILL, old.first_seen) if old and was_broken else (Change.NEW, now)
                    yield HistoryEntry(
                        total.target, change, first_seen, failing_since, total.error, total.pages, sources, failures
                    )
                elif old and was_broken:
                    yield replace(old, change=Change.UNCHECKED, failing_since=failing_since, failures=failures)
                elif failures and not results.first_rows(Verdict.BROKEN, total.target, 1):
                    yield HistoryEntry(total.target, None, now, failing_since, total.error, total.pages, [], failures)
        for old in before.values():
            is_settled = may_fix and self._is_settled(old)
            if old.change is not None:
                yield replace(old, change=Change.FIXED if is_settled else Change.UNCHECKED)
            elif not is_settled:
                yield old

    def _was_requested(self, url: str) -> bool:
        target = self._store.targets.find(urls.without_fragment(url))
        return target is not None and was_requested(target)

    def _is_settled(self, old: HistoryEntry) -> bool:
        """The target was seen to work, or the pages that held the link were seen not to hold it."""
        url, _, name = self._site.unshown(old.target_url).partition("#")
        target = self._store.targets.find(url) if url.startswith(urls.WEB) else None
        if target and self._is_linked(target.id):
            checked, chain = self._checker.check(target)
            if checked.outcome.verdict in (Verdict.SKIPPED, Verdict.UNVERIFIED) or not (
                chain[-1].result and chain[-1].result.method
            ):
                return False
            anchors = self._store.documents.anchors(chain[-1].id) or ()
            if works(checked.outcome) and not checked.is_web_page and (not name or fragments.is_present(name, anchors)):
                return True
        return all(map(self._was_seen_again, old.sources)) and (bool(old.sources) or self._read_every_page)

    def _was_seen_again(self, source_url: str) -> bool:
        source = self._store.targets.find(self._site.unshown(source_url))
        if source is None:
            return self._read_every_page
        checked, chain = self._checker.check(source)
        is_deleted = is_gone(checked.outcome) and not source.need & (Need.SITEMAP | Need.START_URL)
        return self._store.documents.has_links(chain[-1].id) or is_deleted
