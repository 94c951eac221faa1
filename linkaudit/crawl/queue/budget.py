"""Releasing the pages that wait. For max_pages and max_depth that is one level at a time, which makes both exact."""

from functools import cached_property

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Target
from linkaudit.crawl.part import CrawlPart

_BATCH = 10_000


class Budget(CrawlPart):
    def _set_up(self) -> None:
        # The pages that count against max_pages. One that is requested again counts once, and no other replaces it.
        self._read = set(self.store.documents.page_ids() if self.options.max_pages else ())

    def allows(self, target: Target) -> bool:
        max_pages, max_depth = self.options.max_pages, self.options.max_depth
        has_room = max_pages is None or len(self._read) < max_pages or target.id in self._read
        return has_room and (max_depth is None or target.depth <= max_depth)

    def note(self, target: Target, was_read: bool) -> None:
        if was_read and self.options.max_pages:
            self._read.add(target.id)
        else:
            self._read.discard(target.id)

    def advance(self) -> None:
        """Once the released pages are done, release the next. Past the limit, the rest are checked and not read."""
        frontier, max_pages = self.crawl.frontier, self.options.max_pages
        if self.targets.has_pending(Need.CRAWL | Markup.SITEMAP) if frontier.holds_pages else frontier.has_site_work:
            return
        self.crawl.sampler.next_round()
        if not frontier.holds_pages:
            return
        room = _BATCH if max_pages is None else max(min(max_pages - len(self._read), _BATCH), 1)
        waiting = self.targets.held(room, self._depth_in_written_order if max_pages else None)
        if waiting and self.allows(waiting[0]):
            for target in waiting:
                if target.depth == waiting[0].depth:
                    frontier.requeue(target)
            return
        while waiting := self.targets.held(_BATCH):
            for target in waiting:
                frontier.requeue(target, drop=Need.CRAWL)

    @cached_property  # first used once all sitemaps have been read
    def _depth_in_written_order(self) -> int:
        """The links of one start page, list or sitemap keep their order. Those of several get their ids by timing."""
        if not (self.context.start.sitemap or self.context.url_lists):
            return 1
        sitemaps = sum(urls.path_of(url) != "/robots.txt" for url in self.targets.needing(Markup.SITEMAP))
        return 0 if sitemaps <= 1 else -1
