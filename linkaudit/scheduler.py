"""The scheduler of an audit. The queue is in the store, and a `Request` is built only when it can be sent."""

from collections import deque
from typing import Self, cast

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy.exceptions import DontCloseSpider

from linkaudit.core.models import FetchResult
from linkaudit.crawl.hosts.retries import RETRY_KEY, RetryState
from linkaudit.crawl.job import IGNORED, JOB_KEY, NO_REQUEST, READ_PAGE_KEY, Job
from linkaudit.reports.pages import exported_urls
from linkaudit.spiders.base import AuditSpider


class AuditScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast(AuditSpider, crawler.spider)
        self._crawl = self._spider.crawl
        self._sent: dict[int, Request] = {}  # by job id
        self._retries: dict[int, Request] = {}
        self._own: deque[Request] = deque()  # from a subclass's start() and callbacks
        self._dupefilter = RFPDupeFilter(fingerprinter=crawler.request_fingerprinter)
        self._has_begun = False
        self._is_waking = False
        crawler.signals.connect(self._on_idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        pages_out = self._crawl.context.options.pages_out
        with self._crawl.catching():
            self._crawl.start(exported_urls(pages_out) if pages_out else [])
        self._crawl.hosts.on_ready = self._wake

    def _wake(self) -> None:
        """The engine asks for a request when one is scheduled or ends, and otherwise only every five seconds."""
        engine = self._crawler.engine
        if not self._is_waking and engine.spider and not self._crawl.stopped:
            self._is_waking = True
            engine.crawl(NO_REQUEST)

    def enqueue_request(self, request: Request) -> bool:
        if request is NO_REQUEST:
            return True
        if JOB_KEY not in request.meta and (replaced := next(iter(self._left_downloader()), None)):
            # A middleware has returned a new Request in its place, which carries on its job.
            request.meta.update(replaced.meta | request.meta)
            request.callback, request.errback = request.callback or replaced.callback, replaced.errback
        job: Job | None = request.meta.get(JOB_KEY)
        if job is None or READ_PAGE_KEY in request.meta:  # or a callback has passed on the meta of a response
            request.meta.pop(JOB_KEY, None)
            is_new = request.dont_filter or not self._dupefilter.request_seen(request)
            self._own.extend([request] * is_new)
            return is_new
        state: RetryState = request.meta.get(RETRY_KEY) or RetryState()
        self._sent.pop(job.id, None)
        self._retries[job.id] = request
        self._crawl.hosts.add(job, state.delay, first=state.is_first_after_pause)
        return True

    def _left_downloader(self) -> list[Request]:
        """The requests of jobs that have left the downloader with no result."""
        active = self._crawler.engine.downloader.active
        left = [self._sent.pop(id_) for id_, request in list(self._sent.items()) if request not in active]
        return [request for request in left if READ_PAGE_KEY not in request.meta]

    def next_request(self) -> Request | None:
        self._is_waking = True  # the engine is asking already
        if self._has_begun and (request := self._next_job_request()):
            if len(self._sent) > 2 * len(self._crawler.engine.downloader.active):
                self._sent = {id_: one for id_, one in self._sent.items() if READ_PAGE_KEY not in one.meta}
            self._sent[request.meta[JOB_KEY].id] = request
            return request
        self._is_waking = False
        return self._own.popleft() if self._own and not self._crawl.stopped else None

    def _next_job_request(self) -> Request | None:
        with self._crawl.catching():
            job = self._crawl.next_job()
            return (self._retries.pop(job.id, None) or self._spider.request_for(job)) if job else None
        return None

    def has_pending_requests(self) -> bool:
        for request in self._left_downloader():  # Scrapy has dropped the request that a middleware returned for it
            self._crawl.record(request.meta[JOB_KEY], FetchResult(request.method, failure=IGNORED))
        return bool(self._own) or (self._has_begun and self._crawl.has_work())

    def _on_idle(self) -> None:
        """The audit begins when the requests of a subclass's start() are done, as they may log in."""
        has_work, self._has_begun = not self._has_begun, True
        with self._crawl.catching():
            has_work = has_work or self._crawl.on_idle()
        if has_work or self._crawl.has_work():
            self._wake()
            raise DontCloseSpider
