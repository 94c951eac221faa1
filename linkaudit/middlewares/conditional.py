"""Conditional requests for the pages that the last audit read. On 304 their stored links are used."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkaudit.core.models import FetchResult
from linkaudit.crawl.job import JOB_KEY, RESULT_KEY, Job
from linkaudit.middlewares.base import ResultMiddleware

_PREVIOUS_KEY = "linkaudit_previous"


class ConditionalRequestMiddleware(ResultMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.crawl.previous is None:
            raise NotConfigured
        self._previous = self.crawl.previous

    def process_request(self, request: Request) -> None:
        job: Job | None = request.meta.get(JOB_KEY)
        if job and job.target_id and request.method == "GET" and (known := self._previous.conditions_for(job)):
            request.meta[_PREVIOUS_KEY], conditions = known
            request.headers.update({name: value.encode("latin-1") for name, value in conditions.items()})

    def process_result(self, request: Request, job: Job, result: FetchResult) -> None:
        if result.status == 304 and (old := request.meta.get(_PREVIOUS_KEY)):
            request.meta[RESULT_KEY] = self._previous.result_of(old)._replace(
                seconds=result.seconds,
                answered=None,
                served=result.served,
                observed=result.observed,
                sent_at=result.sent_at,
            )
