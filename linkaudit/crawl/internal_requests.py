"""Requests for robots.txt, probes, control pages and the browser. They obey a host's limits, and never become rows."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from scrapy.http import Response

from linkaudit.core import limits, urls
from linkaudit.core.flags import Need
from linkaudit.core.models import FetchResult
from linkaudit.crawl.job import Job
from linkaudit.crawl.part import CrawlPart


class Reply(NamedTuple):
    job: Job
    result: FetchResult
    response: Response
    redirect: FetchResult | None = None  # the last one that was followed


class InternalRequests(CrawlPart):
    def _set_up(self) -> None:
        self._waiting: dict[int, asyncio.Future[Reply]] = {}

    async def get(self, url: str, need: int, retries: int = 0, headers: dict[str, str] | None = None) -> Reply:
        """`need` decides whether the body is downloaded."""
        return await self._send(self._job(url, need, retries)._replace(headers=headers))

    async def post(self, url: str, headers: dict[str, str], body: bytes) -> Reply:
        return await self._send(self._job(url, Need.BODY, 0)._replace(headers=headers, body=body))

    def _job(self, url: str, need: int, retries: int) -> Job:
        on_site, anonymous = url in self.site, self.crawl.filter.is_anonymous(url, need)
        queue, retries = self.crawl.hosts.queue_for(url, on_site).key, min(retries, self.options.retries)
        return Job(next(self.crawl.hosts.job_ids), url, need, on_site, queue, self.options.timeout, retries, anonymous)

    async def _send(self, job: Job) -> Reply:
        self._waiting[job.id] = asyncio.get_running_loop().create_future()
        self.crawl.hosts.add(job)
        return await self._waiting[job.id]

    async def follow(self, url: str, need: int, retries: int = 0, headers: dict[str, str] | None = None) -> Reply:
        """The end of the URL's redirects. That is itself a redirect if its target may not be requested."""
        return await self.follow_from(await self.get(url, need, retries, headers), self.crawl.filter.allows, headers)

    async def follow_from(
        self, reply: Reply, allows: Callable[[str], bool], headers: dict[str, str] | None = None
    ) -> Reply:
        first = reply.job
        for _ in range(limits.REDIRECT_HOPS):
            location = reply.result.location and self.site.local(urls.without_fragment(reply.result.location))
            if not location or not allows(location):
                break
            is_same_origin = urls.origin_of(location) == urls.origin_of(first.url)
            following = await self.get(location, first.need, first.retries, headers if is_same_origin else None)
            reply = following._replace(redirect=reply.result)
        return reply

    def deliver(self, job: Job, result: FetchResult, response: Response | None) -> None:
        reply = self._waiting.pop(job.id, None)
        if reply and not reply.done():
            reply.set_result(Reply(job, result, response or Response(job.url)))
