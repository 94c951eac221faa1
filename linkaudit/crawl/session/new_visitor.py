"""Requesting a failed link again without the cookies that the audit collected, as from a language switch."""

from linkaudit.checks.verdicts import chain_from
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Target
from linkaudit.core.urls import places
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect import login

_NEED = Need.NEW_VISITOR | Need.ANCHORS


class NewVisitor(CrawlPart):
    def _set_up(self) -> None:
        self._tried: set[int] = set()
        self._accepts_any_path: dict[str, bool] = {}  # by origin

    def on_idle(self) -> None:
        if not self.crawl.cookies.jars:
            return
        targets, error_pages = self.targets, self.store.documents.possible_error_pages()
        for target in targets.sent_with_cookies(error_pages):
            if target.id not in self._tried and not target.need & Markup.MARKED_MISSING:
                end = chain_from(target, targets.find)[0][-1]
                if end.id in error_pages or (end.result and not end.result.failure and (end.result.status or 0) >= 400):
                    self._tried.add(target.id)
                    self.crawl.tasks.start(self._try(target))

    async def _try(self, target: Target) -> None:
        assert target.result is not None
        request = self.crawl.internal.follow if target.result.location else self.crawl.internal.get
        reply = await request(target.url, _NEED | (target.need & ~Need.CRAWL))
        result = reply.result
        features = result.features
        if not result.succeeded or result.failure or (features and features.says_missing):
            return
        if login.leads_to_login(target.url, reply.job.url, features, False) or login.is_login_wall(features):
            return
        # A site that shows every new visitor a consent page would seem to have no dead link.
        origin = urls.origin_of(target.url)
        if origin not in self._accepts_any_path:
            url = places.made_up_url(places.root_of(origin))
            probe = (await self.crawl.internal.follow(url, _NEED)).result
            self._accepts_any_path[origin] = probe.succeeded and not (probe.features and probe.features.says_missing)
        if not self._accepts_any_path[origin]:
            self.crawl.cookies.reset()
            self.crawl.frontier.refetch([target.id], add=Need.NEW_VISITOR)
