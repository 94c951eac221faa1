import gzip

import pytest
from support.web import Say, moved, urlset


def index(*locations):
    return "<sitemapindex>" + "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in locations) + "</sitemapindex>"


def test_indexes_to_any_depth_and_every_kind_of_child(site, audit):
    site.file("/robots.txt", "text/plain", f"Sitemap: {site.url('/index.xml')}")
    site.file("/index.xml", "text/xml", index("/inner.xml", "/dead.xml", "/page.xml", "/junk.xml", "/index.xml"))
    site.file("/inner.xml", "text/html", index("/a.gz", "/b.txt", "/feed"))
    site.file("/a.gz", "application/octet-stream", gzip.compress(urlset("/a?x=1&y=2", site.url("/gone1")).encode()))
    site.file("/b.txt", "text/plain", f"\ufeff{site.url('/b')}\r\n")
    site.file("/feed", "application/rss+xml", f"<rss><item><link>{site.url('/gone2')}</link></item></rss>")
    site.file("/junk.xml", "text/xml", "nothing")
    site.pages("/page.xml")
    site.page("/a?x=1&y=2", "/linked")
    site.page("/linked", "/gone3")
    site.page("/b", "/gone4")
    run = audit.scrapy("sitemap", "-O", audit.report, sitemap=site.url("/robots.txt"))
    assert (run.status, "/junk.xml (is not a sitemap" in run.err) == (3, True)
    assert run.pairs() == [
        ("/a.gz", "/gone1"),
        ("/b", "/gone4"),
        ("/feed", "/gone2"),
        ("/index.xml", "/dead.xml"),
        ("/index.xml", "/junk.xml"),
        ("/index.xml", "/page.xml"),
        ("/linked", "/gone3"),
    ]
    assert run.found("line")["/gone1"] == 3


@pytest.mark.parametrize("robots", [Say(body="User-agent: *", type="text/plain"), Say(404)], ids=["silent", "missing"])
def test_a_bare_host_finds_its_sitemap(site, audit, robots):
    site["/robots.txt"] = robots
    site.file("/sitemap.xml", "text/xml", urlset("/gone"))
    run = audit(None, sitemap=site.origin)
    assert (run.status, run.pairs()) == (1, [("/sitemap.xml", "/gone")])


def test_entries_on_another_host_are_only_checked(site, other, audit):
    site.page("/")
    site.page("/orphan", "/gone")
    site.file("/sitemap.xml", "text/xml", urlset("/orphan", other.url("/p"), other.url("/gone")))
    other.page("/p", "/deeper")
    assert set(audit(sitemap=site.url("/sitemap.xml")).found()) == {"/gone", other.url("/gone")}
    assert "/deeper" not in other.paths()


@pytest.mark.parametrize("has_moved_site", [True, False])
def test_a_sitemap_that_redirects(site, other, audit, has_moved_site):
    home = other if has_moved_site else site
    site["/sitemap.xml"] = moved(other.url("/sitemap.xml"))
    other.file("/sitemap.xml", "text/xml", urlset(home.url("/a")))
    home.page("/a", "/gone")
    assert [row["target_url"] for row in audit(None, sitemap=site.url("/sitemap.xml")).rows] == [home.url("/gone")]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Say(404), "404 Not Found"),
        (Say(body="<html>Welcome</html>"), "a web page where a sitemap should be"),
        (Say(body=urlset(), type="text/xml"), "no entry"),
        (Say(body=gzip.compress(b" " * 70_000_000, 1), type="application/gzip"), "larger than 64 MiB"),
    ],
    ids=["dead", "page", "empty", "bomb"],
)
def test_an_unusable_sitemap_fails_the_audit(site, audit, answer, message):
    site["/sitemap.xml"] = answer
    run = audit(None, sitemap=site.url("/sitemap.xml"))
    assert run.status == 3
    assert message in run.err


def test_an_entry_is_not_a_trap_even_if_a_page_links_to_it_first(site, audit):
    site.page("/", "/a/a/a/a/a")
    site.page("/a/a/a/a/a", "/gone")
    site.file("/sitemap.xml", "text/xml", urlset("/a/a/a/a/a"))
    assert set(audit(sitemap=site.url("/sitemap.xml")).found()) == {"/gone"}


@pytest.mark.parametrize("robots", [Say(403), moved("/", 302)], ids=["refused", "sent home"])
def test_the_default_sitemap_url_is_tried_when_robots_txt_is_unavailable(site, audit, robots):
    site["/robots.txt"], site["/sitemap.xml"] = robots, Say(body=urlset(site.url(), site.url("/gone")), type="text/xml")
    site.page("/")
    run = audit(None, sitemap=site.url())
    assert (run.status, set(run.found())) == (1, {"/gone"})
