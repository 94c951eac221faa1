"""A crawl with a real store and no network."""

from types import SimpleNamespace

import pytest
from scrapy.signalmanager import SignalManager

from linkaudit.auditing.opening import open_audit
from linkaudit.core.flags import LinkKind, Need
from linkaudit.core.models import Document, FetchResult, Link, PageFeatures
from linkaudit.crawl.controller import Crawl
from linkaudit.crawl.internal_requests import Reply
from linkaudit.crawl.job import Job
from linkaudit.options import load_options


class Parts(Crawl):
    """It also stands in for `InternalRequests`, and answers with `respond`."""

    origin = "https://site.test"

    def __init__(self, **options):
        context = open_audit(load_options({"url": f"{self.origin}/", **options}), False, [])
        super().__init__(context, SignalManager(), SimpleNamespace(inspects_pages=False), None, backoff=0)
        self.internal, self.targets = self, context.store.targets
        self.errors, self.requested = [], []
        self.fail = self.errors.append
        self.respond = lambda path: self.page()

    def require(self, path, need=LinkKind.PAGE | Need.CRAWL, depth=1, **more):
        known = self.frontier.look_up(self.origin + path if path.startswith("/") else path)
        self.frontier.require(known, need, depth, **more)
        return known

    def take(self):
        """The site's pending targets, which are then under way."""
        queue, taken = self.hosts.queue_for(self.origin, True), []
        while self.frontier.peek(queue):
            taken.append(queue.targets.popleft())
        return taken

    def paths(self, targets):
        return [target.url.removeprefix(self.origin) for target in targets]

    def job(self, target=None, url=""):
        queue = self.hosts.queue_for(self.origin, True).key
        id_, target_id = next(self.hosts.job_ids), target.id if target else 0
        return Job(id_, url or target.url, target.need if target else 0, True, queue, 1, 0, False, target_id)

    @staticmethod
    def page(*hrefs, served=-1, **features):
        links = [Link(href, LinkKind.PAGE, "a") for href in hrefs]
        document = Document("page", links, [], PageFeatures(**features))
        return FetchResult("GET", 200, "text/html", served=served, document=document)

    async def get(self, url, need, *_):
        self.requested.append(url.removeprefix(self.origin))
        return Reply(self.job(url=url), self.respond(self.requested[-1]), None)

    follow = get


@pytest.fixture
def parts():
    return Parts
