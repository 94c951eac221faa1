"""Hands out a request only when its host has room and isn't paused, so that a slow host holds up nobody."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from linkaudit.crawl.components import audit_of
from linkaudit.crawl.hosts import ALL_OTHER_HOSTS_CONCURRENCY, HostQueue
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.download import internals


class HostScheduler(BaseScheduler):
    """The queue itself is in the store. A `Request` is built only at the moment that it can be sent."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._audit = audit_of(crawler)
        self._hosts = self._audit.hosts
        self._foreign: deque[Request] = deque()  # yielded by a user's own callbacks
        crawler.signals.connect(self._on_idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._audit.wake_engine = internals.waker(self._crawler.engine)
        try:
            self._audit.begin()
        except Exception as error:
            self._audit.fail(error)

    def has_pending_requests(self) -> bool:
        return self._audit.has_work() or bool(self._foreign)

    def enqueue_request(self, request: Request) -> bool:
        """Takes a retry, or the GET after a HEAD, from the middlewares."""
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None:
            self._foreign.append(request)
        elif fetch.wait:
            asyncio.get_running_loop().call_later(fetch.wait, self._queue, fetch, request)
        else:
            self._queue(fetch, request)
        return True

    def _queue(self, fetch: Fetch, request: Request) -> None:
        fetch.wait = 0.0
        queue = fetch.lane.internal if fetch.reply else fetch.lane.retries
        queue.insert(0 if fetch.is_first_in_line else len(queue), request)
        self._hosts.wake(fetch.lane)

    def next_request(self) -> Request | None:
        if self._audit.stop:
            return None
        hosts = self._hosts
        try:
            request = self._next_from(hosts.ready_on_site)
            if request is None and hosts.active_elsewhere < ALL_OTHER_HOSTS_CONCURRENCY:
                request = self._next_from(hosts.ready_elsewhere)
        except Exception as error:
            self._audit.fail(error)
            return None
        return request or (self._foreign.popleft() if self._foreign else None)

    def _next_from(self, ready: deque[HostQueue]) -> Request | None:
        """Lanes take turns. One that has nothing to send leaves the ring until it is woken."""
        while ready:
            lane = ready.popleft()
            request = self._next_in(lane)
            if request is not None:
                ready.append(lane)
                self._hosts.take_slot(request.meta[META_KEY], time.monotonic())
                return request
            lane.is_ready = False
        return None

    def _next_in(self, lane: HostQueue) -> Request | None:
        host, audit = lane.host, self._audit
        if not host.given_up:
            if not lane.has_room():
                return None
            wait = lane.opens_at() - time.monotonic()
            if wait > 0:
                self._hosts.wake_in(lane, wait)
                return None
        if lane.internal:
            return lane.internal.popleft()
        if lane.retries and not host.gates:
            return lane.retries.popleft()
        while not host.gates and not audit.stop and (fetch := audit.frontier.next_in(lane)):
            if audit.clear_for_request(fetch):
                return audit.request_for(lane.fetches.popleft())
        return None

    def _on_idle(self) -> None:
        try:
            has_more = not self._audit.stop and self._audit.find_more_work()
        except Exception as error:
            self._audit.fail(error)
            return
        if has_more:
            raise DontCloseSpider
