"""Releasing the pages that wait. For max_pages and max_depth that is one level at a time, which makes both exact."""

from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Target
from linkaudit.crawl.queue.frontier import Frontier
from linkaudit.crawl.scope.sampling import Sampler
from linkaudit.options import Options
from linkaudit.store import Store

_BATCH = 10_000


class Budget:
    def __init__(self, options: Options, store: Store, frontier: Frontier, sampler: Sampler) -> None:
        self._max_pages = options.max_pages
        self._max_depth = options.max_depth
        self._targets = store.targets
        self._frontier = frontier
        self._sampler = sampler
        self.pages_read = store.documents.pages_read()

    def allows(self, target: Target) -> bool:
        if self._max_pages is not None and self.pages_read >= self._max_pages:
            return False
        return self._max_depth is None or target.depth <= self._max_depth

    def advance(self) -> None:
        """Once the released pages are done, release the next. Past the limit, the rest are checked and not read."""
        frontier = self._frontier
        if self._targets.has_pending(Need.CRAWL | Markup.SITEMAP) if frontier.holds_pages else frontier.has_site_work:
            return
        self._sampler.next_round()
        if not frontier.holds_pages:
            return
        room = _BATCH if self._max_pages is None else max(min(self._max_pages - self.pages_read, _BATCH), 1)
        waiting = self._targets.held(room, in_order=self._max_pages is not None)
        if waiting and self.allows(waiting[0]):
            for target in waiting:
                if target.depth == waiting[0].depth:
                    self._frontier.requeue(target)
            return
        while waiting := self._targets.held(_BATCH, in_order=False):
            for target in waiting:
                self._frontier.requeue(target, drop=Need.CRAWL)
