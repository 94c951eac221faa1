import random

from linkaudit.core.flags import LinkKind, Markup, Need
from linkaudit.core.models import FailureCode, FetchResult


def test_a_url_is_queued_once_and_shallow_ones_come_first(parts):
    crawl = parts()
    for path, depth in (("/deep", 3), ("/a", 2), ("/a", 2), ("/b", 2), ("/deep", 1)):
        crawl.require(path, depth=depth)
    assert (crawl.frontier.pending, crawl.paths(crawl.take())) == (3, ["/deep", "/a", "/b"])


def test_a_url_is_requested_again_only_if_more_is_needed_than_its_result_has(parts):
    crawl = parts()
    crawl.require("/a", LinkKind.PAGE)
    crawl.frontier.finish(*crawl.take(), FetchResult("HEAD", 200, "text/html", served=LinkKind.PAGE))
    crawl.require("/a", LinkKind.PAGE | Markup.NOFOLLOW)
    assert crawl.take() == []
    crawl.require("/a", Need.ANCHORS)
    assert crawl.paths(crawl.take()) == ["/a"]


def test_a_redirect_passes_on_what_is_needed_later_too_but_not_the_links_own_markup(parts):
    crawl = parts()
    crawl.require("/old", LinkKind.PAGE | Markup.CONFIRM)
    crawl.frontier.finish(*crawl.take(), FetchResult("GET", 301, location=f"{crawl.origin}/new#part"))
    crawl.require("/old", Need.CRAWL)
    (new,) = crawl.take()
    assert (new.url, new.hops) == (f"{crawl.origin}/new", 1)
    assert new.need == Markup.VISIT | Need.CHECK_SOFT_404 | Need.ANCHORS | Need.CRAWL


def test_endless_redirects_are_cut_off_until_a_link_names_a_later_hop(parts):
    crawl, hops = parts(), 0
    crawl.require("/0")
    while taken := crawl.take():
        hops += 1
        crawl.frontier.finish(*taken, FetchResult("GET", 302, location=f"{crawl.origin}/{hops}"))
    assert (hops, crawl.targets.find(f"{crawl.origin}/21").result.failure.code) == (21, FailureCode.TOO_MANY_HOPS)
    crawl.require("/20")
    assert crawl.paths(crawl.take()) == ["/21"]


def test_a_refused_url_is_never_pending_and_a_budget_holds_pages(parts):
    crawl = parts(exclude="/private", skip_external=True, max_pages=5)
    for url in ("/private", "https://other.test/", "mailto:a@b.test", "/page"):
        crawl.require(url)
    crawl.require("/logo.png", LinkKind.IMAGE)
    assert (crawl.paths(crawl.take()), crawl.paths(crawl.targets.held(9))) == (["/logo.png"], ["/page"])


def test_the_count_of_pending_urls_follows_any_order_of_events(parts):
    generator, crawl, under_way = random.Random(1), parts(), []
    for _ in range(600):
        crawl.require(f"/{generator.randrange(60)}", generator.choice([LinkKind.PAGE, Need.ANCHORS, Need.CRAWL]))
        under_way += crawl.take() if generator.random() < 0.3 else []
        if under_way and generator.random() < 0.5:
            target = under_way.pop(generator.randrange(len(under_way)))
            moved = FetchResult("GET", 302, location=f"{crawl.origin}/{generator.randrange(60)}")
            crawl.frontier.finish(target, generator.choice([moved, crawl.page(served=target.need)]))
        if generator.random() < 0.02:
            crawl.frontier.clear_cache()
        assert crawl.frontier.pending == sum(target.result is None for target in crawl.targets.all())
