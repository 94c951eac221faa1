import pytest
from support.web import Say, moved, urlset

RULES = "User-agent: *\nDisallow:\n\nUser-agent: LinkAudit/1.0\nDisallow: /private\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_our_name_with_a_version_in_any_encoding(site, audit, encoding):
    site["/robots.txt"] = Say(body=RULES.encode(encoding), type="text/plain")
    site.page("/", "/private")
    assert (audit().rows, "/private" in site.paths()) == ([], False)


def test_a_server_error_is_mentioned(site, audit):
    site["/robots.txt"] = Say(503)
    site.page("/", "/gone")
    run = audit()
    assert (list(run.found()), "robots.txt returned 503" in run.out) == (["/gone"], True)


def test_a_crawl_delay_of_a_day_is_refused(site, audit):
    site["/robots.txt"] = Say(body="User-agent: *\nCrawl-delay: 86400", type="text/plain")
    run = audit()
    assert (run.status, "--ignore-robots" in run.err, site.paths()) == (3, True, ["/robots.txt"])


def test_it_names_sitemaps_after_a_redirect(site, audit):
    site["/robots.txt"] = moved("/files/live.txt")
    site["/files/live.txt"] = Say(body=f"User-agent: *\nSitemap: {site.url('/map.xml')}", type="text/plain")
    site["/map.xml"] = Say(body=urlset(site.url("/gone")), type="text/xml")
    assert audit(None, sitemap=site.url()).pairs() == [("/map.xml", "/gone")]


def test_an_error_page_that_it_disallows(site, audit):
    site["/robots.txt"] = Say(body="User-agent: *\nDisallow: /oops\nDisallow: /private", type="text/plain")
    site.otherwise, site["/old"] = moved("/oops", 302), moved("/private/new")
    site.page("/", "/gone", "/old", "/oops")
    assert (audit().found("reason"), "/oops" in site.paths()) == ({"/gone": "soft_404"}, False)
