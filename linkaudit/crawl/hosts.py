"""The hosts of an audit, and the lanes in which their requests wait."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from linkaudit.core import urls
from linkaudit.core.models import Trouble
from linkaudit.core.options import Options
from linkaudit.core.options.values import delay_range
from linkaudit.crawl.throttle import Spacing, Throttle

if TYPE_CHECKING:
    from scrapy import Request

    from linkaudit.crawl.job import Fetch

OTHER_HOST_CONCURRENCY = 4
ALL_OTHER_HOSTS_CONCURRENCY = 96
SITE = "(site)"  # all the names of the site count as one host


@dataclass(slots=True, eq=False)
class Host:
    throttle: Throttle
    limit: int
    active: int = 0
    gates: int = 0  # while robots.txt, a probe or a health check is awaited, only errands go out
    takes_head: bool = True
    given_up: Trouble | None = None  # what its remaining links get
    lanes: list[HostQueue] = field(default_factory=list)

    @property
    def is_site(self) -> bool:
        return self.throttle.is_site


@dataclass(slots=True, eq=False)
class HostQueue:
    """A host has one lane, and one more for each rule that sets a concurrency or a delay."""

    key: str
    host: Host
    limit: int
    spacing: Spacing
    active: int = 0
    internal: deque[Request] = field(default_factory=deque)
    retries: deque[Request] = field(default_factory=deque)
    fetches: deque[Fetch] = field(default_factory=deque)  # the head of the lane's queue in the store
    has_backlog: bool = False
    taken: int = 0  # loaded from the store, and not yet answered
    is_ready: bool = False
    alarm: asyncio.TimerHandle | None = None

    def has_room(self) -> bool:
        host = self.host
        most = max(host.limit, self.limit)
        return self.active < self.limit and host.active < min(most, host.throttle.slowed_to or most)

    def opens_at(self) -> float:
        return max(self.spacing.next_at, self.host.throttle.spacing.next_at)


class Hosts:
    def __init__(self, options: Options, wake_engine: Callable[[], None]) -> None:
        self._options = options
        self._wake_engine = wake_engine
        self._pacing_rules = [rule for rule in options.rule if rule.concurrency or rule.delay]
        self._hosts: dict[str, Host] = {}
        self._lanes: dict[str, HostQueue] = {}
        self.site = self._host(SITE)
        self.ready_on_site: deque[HostQueue] = deque()
        self.ready_elsewhere: deque[HostQueue] = deque()
        self.active_elsewhere = 0

    def _host(self, name: str) -> Host:
        if name not in self._hosts:
            throttle = Throttle(Spacing(delay_range(self._options.delay)), is_site=name == SITE)
            self._hosts[name] = Host(throttle, self._options.concurrency if name == SITE else OTHER_HOST_CONCURRENCY)
        return self._hosts[name]

    def lane_for(self, url: str, on_site: bool) -> HostQueue:
        key = name = SITE if on_site else urls.host_of(url)
        rule = next((rule for rule in self._pacing_rules if rule.matches(url)), None) if self._pacing_rules else None
        if rule:
            key = f"{name} {rule.pattern}"
        if key not in self._lanes:
            host = self._host(name)
            spacing = Spacing(delay_range(rule.delay)) if rule and rule.delay else Spacing()
            self._lanes[key] = HostQueue(key, host, (rule and rule.concurrency) or host.limit, spacing)
            host.lanes.append(self._lanes[key])
        return self._lanes[key]

    def wake(self, lane: HostQueue) -> None:
        """Have the scheduler look at the lane again."""
        if not lane.is_ready:
            lane.is_ready = True
            (self.ready_on_site if lane.host.is_site else self.ready_elsewhere).append(lane)
            self._wake_engine()

    def wake_host(self, host: Host) -> None:
        for lane in host.lanes:
            self.wake(lane)

    def wake_in(self, lane: HostQueue, seconds: float) -> None:
        if lane.alarm:
            lane.alarm.cancel()
        lane.alarm = asyncio.get_running_loop().call_later(seconds, self.wake, lane)

    def take_slot(self, fetch: Fetch, now: float) -> None:
        lane = fetch.lane
        fetch.holds_slot, fetch.sent_at = True, now
        lane.spacing.mark(now)
        lane.host.throttle.sent(now)
        self._count(lane, 1)

    def free_slot(self, fetch: Fetch) -> None:
        if fetch.holds_slot:
            fetch.holds_slot = False
            self._count(fetch.lane, -1)
            self.wake_host(fetch.lane.host)

    def _count(self, lane: HostQueue, change: int) -> None:
        lane.active += change
        lane.host.active += change
        self.active_elsewhere += 0 if lane.host.is_site else change
