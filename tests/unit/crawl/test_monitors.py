"""The outage and login monitors, with scripted responses to their control requests."""

import asyncio

import pytest

from linkaudit.core.models import FailureCode, FetchResult


async def settle(crawl):
    while crawl.tasks:
        await asyncio.sleep(0)
    assert crawl.errors == []


def after_failures(crawl, statuses):
    """What was recorded of each failure."""
    recorded = {}

    def record(job, result):
        recorded[job.url.removeprefix(crawl.origin)] = result.failure.code if result.failure else result.status

    async def run():
        monitor, crawl.save = crawl.outages, record
        monitor.control_pages = [f"{crawl.origin}/"]
        for number, status in enumerate(statuses):
            crawl.require(f"/{number}")
            job, result = crawl.job(*crawl.take()), FetchResult("GET", status)
            if not monitor.holds(job, result):
                record(job, result)
        await settle(crawl)

    asyncio.run(run())
    return recorded


@pytest.mark.parametrize(("statuses", "controls"), [([404] * 9, 0), ([404] * 10, 1), ([500, 403, 502], 1)])
def test_failures_stand_if_a_page_that_worked_still_does(parts, statuses, controls):
    crawl = parts()
    assert (list(after_failures(crawl, statuses).values()), len(crawl.requested)) == (statuses, controls)


def test_failures_are_requested_again_once_the_site_is_back(parts):
    crawl = parts()
    crawl.respond = lambda _: FetchResult("GET", 200 if len(crawl.requested) > 2 else 502)
    assert (after_failures(crawl, [502, 502]), crawl.paths(crawl.take())) == ({}, ["/0", "/1"])


def test_no_link_is_blamed_for_a_site_that_stays_down(parts):
    crawl = parts()
    crawl.respond = lambda _: FetchResult("GET", 502)
    assert set(after_failures(crawl, [502, 500]).values()) == {FailureCode.UNREACHABLE}
    assert (bool(crawl.hosts.site.given_up), len(crawl.requested)) == (True, 4)


def after_denials(crawl, count):
    """Why the audit was stopped, if it was."""
    stops = []

    async def run():
        monitor, crawl.stop = crawl.login, stops.append
        for path, result in [("/", crawl.page("/logout")), *((f"/{n}", FetchResult("GET", 403)) for n in range(count))]:
            crawl.require(path)
            (target,) = crawl.take()
            crawl.frontier.finish(target, result)
            monitor.note(target, result, was_read=result.succeeded)
            await settle(crawl)
        monitor.on_idle()
        await settle(crawl)

    asyncio.run(run())
    return [stop.why.partition(":")[0] for stop in stops[:1]]


def test_many_forbidden_pages_take_few_control_requests(parts):
    crawl = parts(header="Cookie: a=b")
    crawl.respond = lambda _: crawl.page("/logout")
    assert (after_denials(crawl, 100), len(crawl.requested)) == ([], 8)


@pytest.mark.parametrize(
    ("control", "has_expired"),
    [
        (FetchResult("GET", 403), True),
        (FetchResult("GET", 302, location="https://site.test/login"), True),
        ("no sign-out link", True),
        (FetchResult("GET", 503), False),
    ],
)
def test_the_login_has_expired_if_a_page_that_showed_it_no_longer_does(parts, control, has_expired):
    crawl = parts(header="Cookie: a=b")
    crawl.respond = lambda _: crawl.page("/about") if isinstance(control, str) else control
    assert after_denials(crawl, 1) == ["the login stopped working"] * has_expired
    assert crawl.targets.find(f"{crawl.origin}/0").result.failed_with(FailureCode.LOGIN_EXPIRED) == has_expired
