"""Limits for each host. A job is handed out only when its host has a free slot, so a slow host holds up no other."""

from __future__ import annotations

import asyncio
import itertools
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from linkaudit import data
from linkaudit.core import limits, urls
from linkaudit.core.models import Failure, Target
from linkaudit.crawl.hosts.throttle import Delay, Throttle
from linkaudit.crawl.job import Job
from linkaudit.options import Options

_OTHER_HOST_CONCURRENCY = 4
_ALL_OTHER_HOSTS_CONCURRENCY = 96
SILENT_SECONDS = 2.0  # without a first response. Such a host's requests don't count towards the limit above
_TIMER_SLACK = 0.02  # a timer may run a little early
_MANY_LINKS = 20
_IDLE_CHECK_SECONDS = 0.2
_SITE = "(site)"  # all the names of the site count as one host


@dataclass(slots=True, eq=False)
class Host:
    throttle: Throttle
    limit: int
    active: int = 0
    paused: int = 0  # while this is not 0, only internal requests are sent
    supports_head: bool = True
    given_up: Failure | None = None  # what its remaining links get
    queues: list[HostQueue] = field(default_factory=list)
    first_sent_at: float | None = None

    @property
    def is_silent(self) -> bool:
        is_waiting = self.first_sent_at is not None and not self.throttle.has_answered
        return is_waiting and time.monotonic() - (self.first_sent_at or 0) >= SILENT_SECONDS

    @property
    def has_work(self) -> bool:
        return bool(self.active) or any(queue.loaded or queue.has_backlog or queue.internal for queue in self.queues)


@dataclass(slots=True, eq=False)
class HostQueue:
    """A host has one queue, and one more for each rule that sets a concurrency or a delay."""

    key: str
    host: Host
    limit: int
    delay: Delay
    active: int = 0
    internal: deque[Job] = field(default_factory=deque)
    retries: deque[Job] = field(default_factory=deque)
    targets: deque[Target] = field(default_factory=deque)  # the first of those that wait in the store
    has_backlog: bool = False  # the store may hold more
    loaded: int = 0  # targets taken from the store that have no result yet
    size: int = 0  # targets that were ever added
    is_ready: bool = False
    timer: asyncio.TimerHandle | None = None

    def has_free_slot(self) -> bool:
        host = self.host
        limit = max(host.limit, self.limit)
        return self.active < self.limit and host.active < min(limit, host.throttle.slowed_to or limit)


def _limited_part(url: str) -> str:
    """Port 80 may be silent while https answers, and one rate limit must not stop paths that have another."""
    paths = data.load("vendors")["own_rate_limit"].get(urls.host_of(url))
    return urls.origin_of(url) + (paths if paths and re.match(paths, urls.path_of(url)) else "")


class HostLimiter:
    def __init__(self, options: Options) -> None:
        self.on_ready: Callable[[], None] = lambda: None  # the scheduler's, to wake the engine
        self.job_ids = itertools.count(1)
        self._options = options
        self._rules = [rule for rule in options.rule if rule.concurrency or rule.delay]
        self._hosts: dict[str, Host] = {}
        self._queues: dict[str, HostQueue] = {}
        self._slots: dict[int, HostQueue] = {}  # by job id
        self._ready_on_site: deque[HostQueue] = deque()
        self._ready_elsewhere: deque[HostQueue] = deque()
        self._max_active = limits.max_connections()
        self._long_pauses: dict[Host, Failure] = {}
        self.site = self._host(_SITE)

    def _host(self, name: str) -> Host:
        if name not in self._hosts:
            limit = self._options.concurrency
            throttle = Throttle(Delay(self._options.delay), is_site=name == _SITE)
            self._hosts[name] = Host(throttle, limit if name == _SITE else min(limit, _OTHER_HOST_CONCURRENCY))
        return self._hosts[name]

    def queue_for(self, url: str, on_site: bool) -> HostQueue:
        name = _SITE if on_site else _limited_part(url)
        rule = next((rule for rule in self._rules if rule.matches(url)), None) if self._rules else None
        key = f"{name} {rule.pattern.pattern}" if rule else name
        if key not in self._queues:
            host = self._host(name)
            delay = Delay(rule.delay) if rule and rule.delay else Delay()
            self._queues[key] = HostQueue(key, host, (rule and rule.concurrency) or host.limit, delay)
            host.queues.append(self._queues[key])
        return self._queues[key]

    def awaited_hosts(self) -> int:
        """How many other hosts keep the audit open. 0 until the site is done and few requests are under way."""
        answering = sum(not queue.host.is_silent for queue in self._slots.values())
        is_ending = self._slots and answering <= _ALL_OTHER_HOSTS_CONCURRENCY // 4 and not self.site.has_work
        return sum(host.has_work for host in self._hosts.values()) if is_ending else 0

    def queue_of(self, job: Job) -> HostQueue:
        return self._queues[job.queue]

    def acquire(self, new_job: Callable[[HostQueue], Job | None]) -> Job | None:
        """The next job that may be sent. It holds a slot until `release`."""
        if len(self._slots) >= self._max_active:
            return None
        job = self._acquire_from(self._ready_on_site, new_job)
        if job is None and self._ready_elsewhere and self._has_room_elsewhere():
            job = self._acquire_from(self._ready_elsewhere, new_job)
        return job

    def _has_room_elsewhere(self) -> bool:
        active = len(self._slots) - self.site.active
        if active >= self._max_active * 3 // 4:
            return False
        awaited = (queue for queue in self._slots.values() if queue.host is not self.site and not queue.host.is_silent)
        return active < _ALL_OTHER_HOSTS_CONCURRENCY or len(list(awaited)) < _ALL_OTHER_HOSTS_CONCURRENCY

    def _acquire_from(self, ready: deque[HostQueue], new_job: Callable[[HostQueue], Job | None]) -> Job | None:
        """Round robin. A queue with nothing to send is left out until `wake` is called for it."""
        while ready:
            queue = ready.popleft()
            job = self._next_in(queue, new_job)
            if job is not None:
                self._put(queue)
                now = time.monotonic()
                if queue.host.first_sent_at is None and queue.host is not self.site:
                    queue.host.first_sent_at = now
                    asyncio.get_running_loop().call_later(SILENT_SECONDS + _TIMER_SLACK, self.on_ready)
                queue.delay.restart(now)
                queue.host.throttle.sent(now)
                queue.active += 1
                queue.host.active += 1
                self._slots[job.id] = queue
                return job
            queue.is_ready = False
        return None

    def _next_in(self, queue: HostQueue, new_job: Callable[[HostQueue], Job | None]) -> Job | None:
        host = queue.host
        if not host.given_up:
            if not queue.has_free_slot():
                return None
            wait = max(queue.delay.ends_at, host.throttle.delay.ends_at) - time.monotonic()
            if wait > 0:
                if queue.timer:
                    queue.timer.cancel()
                queue.timer = asyncio.get_running_loop().call_later(wait, self.wake, queue)
                return None
        if queue.internal:
            return queue.internal.popleft()
        if host.paused:
            return None
        return queue.retries.popleft() if queue.retries else new_job(queue)

    def release(self, job: Job) -> None:
        """Does nothing if the job holds no slot."""
        if queue := self._slots.pop(job.id, None):
            queue.active -= 1
            queue.host.active -= 1
            self.wake_host(queue.host)

    def add(self, job: Job, delay: float = 0.0, first: bool = False) -> None:
        """Queue a retry or an internal request."""
        self.release(job)
        if delay:
            asyncio.get_running_loop().call_later(delay, self.add, job, 0.0, first)
            return
        queue = self.queue_of(job)
        jobs = queue.retries if job.target_id else queue.internal
        jobs.insert(0 if first else len(jobs), job)
        self.wake(queue)

    def wake(self, queue: HostQueue) -> None:
        if not queue.is_ready:
            queue.is_ready = True
            self._put(queue)
            self.on_ready()

    def _put(self, queue: HostQueue) -> None:
        """Another host with many links takes longest, so it never waits for its turn."""
        ready = self._ready_on_site if queue.host is self.site else self._ready_elsewhere
        ready.insert(0 if queue.size >= _MANY_LINKS and queue.host is not self.site else len(ready), queue)

    def wake_host(self, host: Host) -> None:
        for queue in host.queues:
            self.wake(queue)

    def give_up(self, host: Host, failure: Failure) -> None:
        host.given_up = host.given_up or failure
        self.wake_host(host)

    def give_up_when_idle(self, host: Host, failure: Failure) -> None:
        """For a host that has been paused. A long pause costs nothing while other hosts have work."""
        if host.throttle.worth_waiting_from > time.monotonic():
            if not self._long_pauses:
                asyncio.get_running_loop().call_later(_IDLE_CHECK_SECONDS, self._check_long_pauses)
            self._long_pauses[host] = failure

    def _check_long_pauses(self) -> None:
        now = time.monotonic()
        paused = {host: why for host, why in self._long_pauses.items() if host.throttle.worth_waiting_from > now}
        if not any(host.has_work for host in self._hosts.values() if host not in paused):
            while paused:
                self.give_up(*paused.popitem())
        self._long_pauses = paused
        if paused:
            asyncio.get_running_loop().call_later(_IDLE_CHECK_SECONDS, self._check_long_pauses)

    @contextmanager
    def pausing(self, host: Host) -> Iterator[None]:
        host.paused += 1
        try:
            yield
        finally:
            host.paused -= 1
            self.wake_host(host)
