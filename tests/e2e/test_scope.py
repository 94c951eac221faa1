"""What is read, what is only checked, and what is never requested."""

import pytest
from support.web import Say, anchors, html, moved, urlset


def read(site):
    return {seen.path for seen in site.seen if seen.method == "GET" and seen.path in site.routes}


def test_other_sites_are_checked_but_never_crawled(site, other, audit):
    site.page("/", other.url("/a#x"), "/out")
    site["/out"] = moved(other.url("/b"), 302)
    other.page("/a", "/deeper")
    other.page("/b", "/deeper")
    assert audit().rows == []
    assert "/deeper" not in other.paths()


def test_the_site_is_where_the_start_url_leads(site, other, audit):
    other["/"] = moved(site.url("/"))
    site.page("/", "/two")
    site.page("/two", "/gone")
    run = audit(other.url(), skip_external=True)
    assert run.pairs() == [("/two", "/gone")]
    assert "led to another host" in run.out


def test_skip_external_holds_for_redirects(site, other, audit):
    site.page("/", other.url("/a"), "/out")
    site["/out"] = site["/robots.txt"] = site.otherwise = moved(other.url("/b"), 302)
    run = audit(skip_external=True, show="skipped")
    assert run.found("reason") == {other.url("/a"): "external", "/out": "external"}
    assert other.seen == []


def test_www_is_the_site_and_subdomains_are_on_request(site, audit):
    names = {"STUB_NAMES": {"*": ["127.0.0.1"]}}
    www, blog = (f"http://{name}.example.test:{site.port}" for name in ("www", "blog"))
    site.page("/", f"{www}/w", f"{blog}/b")
    site.page("/w", "/gone")
    site.page("/b", "/gone")
    start = f"http://example.test:{site.port}/"
    assert set(audit(start, env=names).found()) == {f"{www}/gone"}
    assert set(audit(start, env=names, subdomains=True).found()) == {f"{www}/gone", f"{blog}/gone"}


def test_max_pages_is_exact_and_breadth_first(site, audit):
    site.page("/", "/dead", "/old", "/file", "/c", "/d", "/e")
    site["/old"] = moved("/b")
    site.file("/file")
    for name in "bcde":
        site.page(f"/{name}", f"/{name}/child", f"/{name}/gone")
        site.page(f"/{name}/child", "/beyond")
    run = audit(max_pages=3)
    assert run.pairs() == [("/", "/dead"), ("/b", "/b/gone"), ("/c", "/c/gone")]
    assert read(site) == {"/", "/old", "/file", "/b", "/c"}
    assert "3 read" in run.out
    assert "the links on 4 pages" in run.out


@pytest.mark.parametrize("url", [[], ["/restored"]])
def test_a_restored_page_does_not_use_up_max_pages_before_a_recheck_has_read_the_others(site, audit, url):
    site.page("/", "/restored", "/slow")
    site.page("/slow", "/restored", "/gone")
    audit(db="site.db", max_pages=2)
    site.pages("/restored")
    site["/slow"] = Say(body=html(anchors("/restored", "/gone")), wait=0.3)
    audit.command("recheck", "site.db", *url)
    assert audit.command("report", "site.db", "--json-out", audit.report).pairs() == [("/slow", "/gone")]


@pytest.mark.parametrize("slow", ["a", "b"])
@pytest.mark.parametrize("is_index", [False, True])
def test_max_pages_reads_the_same_pages_whichever_sitemap_or_entry_is_slow(site, audit, slow, is_index):
    for name in "ab":
        wait = 0.3 * (name == slow)
        site[f"/{name}.xml"] = Say(body=urlset(site.url(f"/{name}")), type="application/xml", wait=wait)
        site[f"/{name}"] = Say(body=html(anchors(f"/{name}/child", f"/{name}/gone")), wait=wait)
        site.page(f"/{name}/child", f"/{name}/child/gone")
    index = "".join(f"<sitemap><loc>{site.url(f'/{name}.xml')}</loc></sitemap>" for name in "ab")
    body = f"<sitemapindex>{index}</sitemapindex>" if is_index else urlset(site.url("/b"), site.url("/a"))
    site["/sitemap.xml"] = Say(body=body, type="application/xml")
    site.page("/")
    one, three = (set(audit(sitemap=site.url("/sitemap.xml"), max_pages=1 + more).found()) for more in (1, 3))
    assert (one, three) == ({"/a/gone" if is_index else "/b/gone"}, {"/a/gone", "/b/gone", "/a/child/gone"})


def test_max_depth_counts_the_shortest_way_however_slow(site, audit):
    site.page("/", "/quick", "/slow")
    site.page("/quick", "/middle")
    site.page("/middle", "/target", "/deep#gone")
    site["/slow"] = Say(body=html(anchors("/target")), wait=0.5)
    site.page("/target", "/gone")
    site.page("/deep", "/beyond")
    assert audit(max_depth=2).pairs() == [("/middle", "/deep#gone"), ("/target", "/gone")]
    assert "/beyond" not in site.paths()


def test_include_and_exclude(site, audit):
    site.page("/", "/docs/a", "/blog/a", "/blog/gone", "/docs/old.zip", "/docs/via")
    site.page("/docs/a", "/docs/gone")
    site.page("/blog/a", "/beyond")
    site["/docs/via"] = moved("/new.zip")
    assert set(audit(include="/docs/", exclude=[r"\.zip$", "unused"]).found()) == {"/docs/gone", "/blog/gone"}
    assert not {"/beyond", "/docs/old.zip", "/new.zip"} & set(site.paths())


def test_robots_txt(site, audit):
    site.file(
        "/robots.txt",
        "text/plain",
        "\ufeffUser-agent: Link\nDisallow: /\nUser-agent: *\nDisallow: /private\nCrawl-delay: 0.2",
    )
    site.page("/", "/private/gone", "/a")
    site.pages("/a")
    run = audit()
    assert (run.status, "/private/gone" in site.paths()) == (0, False)
    assert "1 link (robots.txt)" in run.out
    assert "--ignore-robots" in run.out
    assert site.seen[-1].time - site.seen[0].time > 0.55
    assert audit(ignore_robots=True).pairs() == [("/", "/private/gone")]


def test_a_redirect_target_gets_the_depth_of_its_shallowest_link(site, audit):
    site.page("/", "/a", "/b")
    site.page("/a", "/b/")
    site["/b"] = Say(301, headers={"Location": "/b/"}, wait=0.4)
    site.page("/b/", "/gone")
    assert audit(max_depth=1).pairs() == [("/b/", "/gone")]


def test_a_page_that_only_a_redirect_leads_to_is_read(site, other, audit):
    site.page("/", "/docs", other.url("/short"))
    site["/docs"], other["/short"] = moved("/docs/"), moved(site.url("/docs/b"), 302)
    site.page("/docs/", "/gone1")
    site.page("/docs/b", "/gone2")
    assert set(audit(include="/docs/").found()) == {"/gone1", "/gone2"}
