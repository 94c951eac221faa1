"""On a host whose rate limit cut the last audit short, the links that have gone longest unchecked come first."""

import asyncio
import json

from linkaudit.checks.verdicts import is_failing
from linkaudit.core import urls
from linkaudit.core.models import FailureCode
from linkaudit.crawl.hosts.limiter import HostQueue
from linkaudit.crawl.outside.github import API
from linkaudit.crawl.part import CrawlPart
from linkaudit.store.state import LAST_CHECKED


class Rotation(CrawlPart):
    def _set_up(self) -> None:
        self._api = self.crawl.hosts.queue_for(API, on_site=False).host  # it passes on the links that it can't settle
        self._sorted: set[HostQueue] = set()
        previous = self.store.previous()
        limited = previous.targets.failed_with(FailureCode.RATE_LIMITED) if previous else []
        self._hosts = {urls.host_of(target.url) for target in limited} - {urls.host_of(API)}
        self._times: dict[str, float] = {}
        if previous and limited:
            earlier = json.loads(previous.state.get(LAST_CHECKED) or "{}")
            self._times = {target.url: earlier.get(target.url, 0.0) for target in limited}
            for target in previous.targets.all():  # a dead link comes first, or it would turn unverified
                if (result := target.result) and result.status and urls.host_of(target.url) in self._hosts:
                    self._times.setdefault(target.url, -1.0 if is_failing(result) else result.answered or 0.0)
            self.store.state.set(LAST_CHECKED, json.dumps(self._times))

    def is_due(self, url: str, queue: HostQueue) -> bool:
        if not self._hosts or queue in self._sorted or urls.host_of(url) not in self._hosts:
            return False
        self._sorted.add(queue)
        return True

    async def sort(self, queue: HostQueue) -> None:
        """Once all of its links are known. Its host is to be paused meanwhile."""
        while self.crawl.frontier.has_site_work or self._api.has_work:
            await asyncio.sleep(0.1)
        while queue.has_backlog:
            self.crawl.frontier.load(queue, more=queue.loaded)
        targets = sorted(queue.targets, key=lambda target: self._times.get(target.url, 0.0))
        queue.targets.clear()
        queue.targets.extend(targets)
