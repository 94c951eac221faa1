import asyncio
import time

from linkaudit.core.models import Failure, FailureCode
from linkaudit.crawl.hosts.limiter import HostLimiter
from linkaudit.crawl.hosts.throttle import Delay, Throttle
from linkaudit.options import load_options


def test_a_host_is_slowed_by_a_rate_limit_and_recovers_gradually():
    throttle = Throttle(Delay(), is_site=False)
    assert throttle.pause(now=0, retry_after=None)
    assert (throttle.slowed_to, throttle.delay.ends_at) == (1, 1)
    for _ in range(30):
        throttle.answered(sent_at=2)
    assert throttle.slowed_to == 4


def test_pauses_are_limited_in_length_and_number():
    assert not Throttle(Delay(), is_site=True).pause(0, retry_after=3600)
    throttle = Throttle(Delay(), is_site=False)
    assert [throttle.pause(now, retry_after=1) for now in range(4)] == [True, True, True, False]


def test_a_long_pause_lasts_only_while_other_hosts_have_work():
    async def is_given_up(site_has_work):
        hosts = HostLimiter(load_options({}))
        hosts.queue_for("https://site.test/", on_site=True).has_backlog = site_has_work
        host = hosts.queue_for("https://other.test/", on_site=False).host
        assert host.throttle.pause(time.monotonic(), retry_after=3600, may_be_long=True)
        hosts.give_up_when_idle(host, Failure(FailureCode.RATE_LIMITED, ""))
        await asyncio.sleep(0.3)
        return host.given_up is not None

    assert [asyncio.run(is_given_up(site_has_work)) for site_has_work in (True, False)] == [False, True]
