"""Limits for each host, rate limits, and hosts that don't respond."""

import time
from itertools import pairwise

import pytest
from support.web import Say, html, wait_until

SLOW = Say(type="image/png", wait=0.15)


def test_requests_at_once(site, other, audit):
    paths = [f"/{number}.png" for number in range(24)]
    site.page("/", *paths, *map(other.url, paths))
    for path in paths:
        site[path] = other[path] = SLOW
    audit()
    assert (site.most_busy, other.most_busy) == (8, 4)


def test_delay(site, audit):
    site.page("/", "/a", "/b", "/c")
    audit(delay="0.2-0.3")
    assert len(site.seen) == 6
    assert min(later.time - earlier.time for earlier, later in pairwise(site.seen)) > 0.1
    assert site.seen[-1].time - site.seen[0].time > 0.95


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_that_host_alone(site, other, audit, as_date):
    def limited(seen):
        if seen.time < other.seen[0].time + 1:
            return Say(429, headers={"Retry-After": time.asctime(time.gmtime(time.time() + 2.5)) if as_date else "2"})
        return Say(404)

    other.otherwise = limited
    site.page("/", other.url("/gone"), "/a")
    site.page("/a", "/b")
    site.pages("/b")
    assert audit(env={"TZ": "JST-9"}).found("status_code") == {other.url("/gone"): 404}
    assert other.seen[1].time - other.seen[0].time > 1.4
    assert site.seen[-1].time < other.seen[1].time


def test_a_rate_limit_with_no_retry_after_slows_the_crawl(site, other, audit):
    served = [0.0]

    def ten_a_second(seen):
        if seen.time - served[-1] < 0.1:
            return Say(429)
        served.append(seen.time)
        return Say(type="image/png")

    other.otherwise = ten_a_second
    site.page("/", body="".join(f"<img src={other.url(f'/{number}')}>" for number in range(15)))
    assert audit().rows == []
    assert len(other.seen) < 35


@pytest.mark.parametrize("headers", [{"Retry-After": "3600"}, {}])
def test_a_permanent_rate_limit_gets_few_requests(site, other, audit, headers):
    other.otherwise = Say(429, headers=headers)
    site.page("/", *(other.url(f"/{number}") for number in range(100)))
    run = audit()
    assert list(run.found().values()) == [("unverified", "rate_limited")] * 100
    assert (run.status, len(other.seen) < 10) == (0, True)


def test_an_unresponsive_host_is_skipped_after_a_few_timeouts(site, other, audit):
    other.otherwise = Say(quirk="silence")
    site.page("/", *(other.url(f"/{number}") for number in range(300)))
    assert list(audit(timeout=1).found().values()) == [("unverified", "timeout")] * 300
    assert len(other.seen) <= 12


def test_a_hosts_other_links_are_checked_despite_a_few_slow_pages(site, other, audit):
    other["/slow1"] = other["/slow2"] = Say(quirk="silence")
    site.page("/", other.url("/slow1"), other.url("/slow2"), other.url("/gone"))
    assert sorted(audit(timeout=1).found("reason").values()) == ["http_status", "timeout", "timeout"]


def test_rules(site, other, audit):
    (audit.folder / "linkaudit.toml").write_text(f"""
        [[rule]]
        pattern = '/teapot$'
        accept = [418]
        [[rule]]
        pattern = '/app'
        ignore_anchors = ['^L\\d+$']
        [[rule]]
        pattern = '^{other.origin}/'
        concurrency = 1
        headers = {{ X-Key = '${{THE_KEY}}' }}
    """)
    paths = [f"/{number}.png" for number in range(4)]
    site.page("/", "/teapot", "/app#L10", "/app#gone", *map(other.url, paths))
    site["/teapot"], site["/app"] = Say(418), Say(body=html("Code"))
    other.routes.update(dict.fromkeys(paths, SLOW))
    assert set(audit(env={"THE_KEY": "k"}).found()) == {"/app#gone"}
    assert other.most_busy == 1
    assert {seen.headers.get("x-key") for seen in other.seen} == {"k"}
    assert {seen.headers.get("x-key") for seen in site.seen} == {None}


def test_a_site_whose_pages_all_hang_has_a_budget_too(site, audit):
    site.otherwise = lambda seen: Say(quirk="silence") if seen.path.startswith("/p") else Say(404)
    site.page("/", *(f"/p{number}" for number in range(300)))
    run = audit(timeout=0.7)
    assert (run.status, list(run.found().values())) == (3, [("unverified", "timeout")] * 300)
    assert len(site.seen) < 120


def test_a_rate_limiter_that_returns_503(site, audit):
    allowed_at = [0.0]

    def limited(seen):  # 100 a second, in bursts of 10
        if allowed_at[0] > seen.time + 0.1:
            return Say(503)
        allowed_at[0] = max(allowed_at[0], seen.time) + 0.01
        return Say(503 if seen.path == "/down" else 200, seen.path)

    pages = [f"/{number}" for number in range(100)]
    site.routes.update(dict.fromkeys(["/down", *pages], limited))
    site.page("/", *pages, "/down")
    assert audit().found() == {"/down": ("broken", "http_status")}


def test_a_silent_host_gets_one_verdict_and_a_slow_one_is_waited_for(site, other, new_site, audit):
    slow = new_site()
    other.otherwise, slow.otherwise = Say(quirk="silence"), Say(404, wait=2.3)
    slow["/page"] = Say(body="Words. " * 1000, wait=2.3)
    site.page("/", *(other.url(f"/{number}") for number in range(9)), slow.url("/page"))
    assert list(audit(timeout=2.8).found().values()) == [("unverified", "timeout")] * 9
    assert len(other.seen) == len(set(other.paths())) <= 4


def test_hosts_that_are_done_get_their_few_probes_while_a_slow_one_is_awaited(site, other, new_site, audit):
    slow, stories, probes_before_the_end = new_site(), [f"/news/story-{number}" for number in range(2, 220)], []

    def probes():
        return [path for path in other.paths() if path.startswith("/news/") and path not in stories]

    def respond(_):
        wait_until(probes, 10)
        probes_before_the_end.extend(probes())
        return Say(type="application/pdf")

    other.routes |= dict.fromkeys(stories, Say(body="Words. " * 3000))
    other[stories[-1]] = Say(body="Words. " * 3000, wait=1)  # so that this host is not done at the first look
    slow["/a.pdf"] = respond
    site.page("/", slow.url("/a.pdf"), *map(other.url, stories))
    assert audit().rows == []
    assert len(probes_before_the_end) == len(probes()) == 1
