import asyncio
import random
from collections import Counter
from functools import wraps

from linkaudit.crawl.job import Job


def in_a_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


def endless(hosts, *urls):
    """Returns a function that acquires every job that may be sent now."""
    for url in urls:
        hosts.wake(hosts.queue_for(url, "site.test" in url))

    def new_job(queue):
        return Job(next(hosts.job_ids), queue.key, 0, queue.host is hosts.site, queue.key, 1, 0, False, target_id=1)

    return lambda: list(iter(lambda: hosts.acquire(new_job), None))


@in_a_loop
async def test_no_limit_is_exceeded_and_no_free_slot_is_left_unused(parts):
    hosts = parts(concurrency=6, rule=[{"pattern": "slow.test", "concurrency": 1}]).hosts
    acquire = endless(hosts, "https://site.test/", "https://a.test/", "https://slow.test/")
    generator, active = random.Random(1), []
    for _ in range(200):
        active += acquire()
        assert sorted(Counter(job.queue for job in active).values()) == [1, 4, 6]
        for _ in range(generator.randint(1, 5)):
            hosts.release(job := active.pop(generator.randrange(len(active))))
            hosts.release(job)  # a second time does nothing


@in_a_loop
async def test_other_hosts_leave_room_for_the_site(parts):
    hosts = parts().hosts
    assert len(endless(hosts, *(f"https://h{number}.test/" for number in range(100)))()) == 96
    assert {job.on_site for job in endless(hosts, "https://site.test/")()} == {True}


@in_a_loop
async def test_a_paused_host_gets_only_internal_requests_and_retries_go_first_afterwards(parts):
    crawl = parts(concurrency=1)
    hosts, internal = crawl.hosts, crawl.job(url="/robots.txt")
    acquire = endless(hosts, "https://site.test/")
    (retry,) = acquire()
    with hosts.pausing(hosts.site):
        hosts.add(retry)
        hosts.add(internal)
        assert acquire() == [internal]
        hosts.release(internal)
        assert acquire() == []
    assert acquire() == [retry]


@in_a_loop
async def test_a_delay_holds_back_its_own_host_and_wakes_the_scheduler(parts):
    hosts = parts(rule=[{"pattern": "a.test", "delay": 0.05}]).hosts
    acquire, woken = endless(hosts, "https://a.test/", "https://b.test/"), asyncio.Event()
    assert Counter(job.queue.split()[0] for job in acquire()) == {"https://a.test": 1, "https://b.test": 4}
    hosts.on_ready = woken.set
    await asyncio.wait_for(woken.wait(), 5)
    await asyncio.sleep(0.01)
    assert [job.queue.split()[0] for job in acquire()] == ["https://a.test"]
