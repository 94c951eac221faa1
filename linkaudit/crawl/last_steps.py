"""What waits until the queue is empty, in its order."""

from collections.abc import Iterator

from linkaudit.core.flags import Need
from linkaudit.core.models import Target
from linkaudit.crawl.hosts import retries
from linkaudit.crawl.outside.follow_up import FollowUp
from linkaudit.crawl.part import CrawlPart


class LastSteps(CrawlPart):
    """Once a step has queued work, the steps begin again when that is done."""

    def _set_up(self) -> None:
        crawl, follow_up = self.crawl, FollowUp(self.crawl)
        # Each step, and whether it is repeated.
        self._steps = {
            self._retry_slow_page: True,
            self._request_earlier_pages: False,
            crawl.new_visitor.on_idle: True,
            crawl.prober.on_idle: True,
            crawl.login.on_idle: True,
            follow_up.check_mail_and_try_https: False,
            follow_up.find_moved_pages: False,
        }
        self._last_tries: Iterator[Target] = iter(())

    def run(self) -> None:
        for step, is_repeated in list(self._steps.items()):
            if self.crawl.has_work() or self.crawl.stopped or self.crawl.hosts.site.given_up:
                return
            if not is_repeated:
                del self._steps[step]
            step()

    def _retry_slow_page(self) -> None:
        if (target := next(self._last_tries, None)) is None:
            self._last_tries = retries.last_tries(self.context)
            target = next(self._last_tries, None)
        if target:
            self.crawl.frontier.requeue(target, add=Need.LAST_TRY)

    def _request_earlier_pages(self) -> None:
        self.crawl.seeds.request_earlier_pages()
        self.crawl.budget.advance()
