"""Retries that wait for their host, in place of Scrapy's, which are sent at once and ignore Retry-After."""

from scrapy import Request
from scrapy.crawler import Crawler

from linkaudit.core.models import FetchResult
from linkaudit.crawl.components import ResultMiddleware
from linkaudit.crawl.hosts.retries import RETRY_KEY, RetryPolicy, RetryState
from linkaudit.crawl.job import Job


class RetryMiddleware(ResultMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._policy = RetryPolicy(self.crawl.hosts, crawler.settings.getfloat("LINKAUDIT_BACKOFF"))

    def process_result(self, request: Request, job: Job, result: FetchResult) -> Request | None:
        again = self._policy.should_retry(job, result, request.meta.setdefault(RETRY_KEY, RetryState()))
        return request.copy() if again else None
