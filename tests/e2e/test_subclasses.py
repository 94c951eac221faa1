"""A user's own spiders, with Scrapy's standard rules and callbacks."""

import csv
import json

from support.web import Say, urlset

SPIDERS = """
from scrapy import Request
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from linkaudit.spiders import linkcheck, sitemap

class NoArchive(linkcheck.LinkCheckSpider):
    name = "no_archive"
    rules = (
        Rule(LinkExtractor(allow="/leaf"), callback="note", follow=False),
        Rule(LinkExtractor(deny="/archive"), process_request="veto"),
    )

    def veto(self, request, response):
        return None if "veto" in request.url else request

    def note(self, response):
        print("CALLED", response.css("title::text").get())

class DocsOnly(sitemap.SitemapAuditSpider):
    name = "docs_only"
    sitemap_rules = [("/docs/", "parse")]

class OneLanguage(sitemap.SitemapAuditSpider):
    name = "one_language"
    sitemap_alternate_links = False

class Several(linkcheck.LinkCheckSpider):
    name = "several"

    def __init__(self, starts, **kwargs):
        super().__init__(**kwargs)
        self.start_urls = starts.split()

class Titles(linkcheck.LinkCheckSpider):
    name = "titles"
    rules = (Rule(LinkExtractor(), callback="title", follow=True),)

    def title(self, response):
        yield {"title": response.css("title::text").get(), "label": self.label}

class LogsIn(linkcheck.LinkCheckSpider):
    name = "logs_in"

    async def start(self):
        yield Request(self.options.url + "login", callback=self.logged_in)

    def logged_in(self, response):
        print("LANDED", response.status, response.url)
"""


def crawl(audit, name, *words, **arguments):
    (audit.folder / "mine.py").write_text(SPIDERS)
    return audit.scrapy(name, "-s", "SPIDER_MODULES=mine,linkaudit.spiders", "-O", audit.report, *words, **arguments)


def test_stock_rules_decide_what_is_followed(site, audit):
    site.page("/", "/archive/a", "/archive/gone", "/100%", "/leaf", "/veto", body="<img src=/gone.png>")
    site.page("/archive/a", "/never")
    site.page("/veto", "/never")
    site.page("/100%", "/gone1")
    site.page("/leaf", "/past-leaf", "/gone2")
    site.page("/past-leaf", "/never")
    run = crawl(audit, "no_archive", url=site.url())
    assert set(run.found()) == {"/archive/gone", "/gone.png", "/gone1", "/gone2"}
    assert "/never" not in site.paths()
    assert "CALLED Title of /leaf" in run.out


def test_sitemap_rules_choose_among_the_entries(site, audit):
    site.file("/sitemap.xml", "text/xml", urlset("/docs/gone", "/blog/gone"))
    assert set(crawl(audit, "docs_only", sitemap=site.url("/sitemap.xml")).found()) == {"/docs/gone"}


def test_alternate_links_are_entries_unless_the_spider_says_otherwise(site, audit):
    alternate = '<xhtml:link rel="alternate" hreflang="de" href="/de/gone"/></url>'
    site.file("/sitemap.xml", "text/xml", urlset("/gone").replace("</url>", alternate))
    sitemap = site.url("/sitemap.xml")
    assert set(crawl(audit, "sitemap", sitemap=sitemap).found()) == {"/gone", "/de/gone"}
    assert set(crawl(audit, "sitemap", sitemap=sitemap, sitemap_alternate_links=False).found()) == {"/gone"}
    assert set(crawl(audit, "one_language", sitemap=sitemap).found()) == {"/gone"}


def test_a_subclass_that_is_saved_among_our_spiders_gets_its_callbacks(site, audit):
    site.page("/", "/a")
    site.pages("/a")
    (audit.folder / "saved.py").write_text(SPIDERS)
    (audit.folder / "moved.py").write_text(
        "import os, linkaudit.spiders\nfrom support.settings import *\n"
        "linkaudit.spiders.__path__.append(os.getcwd())\nSPIDER_MODULES = ['linkaudit.spiders.saved']"
    )
    audit.scrapy("titles", "-O", audit.report, url=site.url(), label="mine", env={"SCRAPY_SETTINGS_MODULE": "moved"})
    assert json.loads(audit.report.read_text()) == [{"title": "Title of /a", "label": "mine"}]


def test_every_start_url_is_audited(site, other, audit):
    site.page("/", "/gone1")
    site.page("/unlinked", "/gone2")
    other.page("/", "/gone3")
    run = crawl(audit, "several", starts=f"{site.url()} {site.url('/unlinked')} {other.url()}")
    assert set(run.found()) == {"/gone1", "/gone2", other.url("/gone3")}


def test_own_items_and_arguments(site, audit):
    site.page("/", "/a", "/gone")
    site.pages("/a")
    crawl(audit, "titles", "-O", "a.csv", "-O", "a.html", url=site.url(), label="mine")
    with (audit.folder / "a.csv").open() as file:
        assert [row["target_url"] for row in csv.DictReader(file)] == [site.url("/gone")]
    assert json.loads(audit.report.read_text())[0] == {"title": "Title of /a", "label": "mine"}
    assert "did you mean max_pages" in crawl(audit, "titles", url=site.url(), max_page=1).err


def test_a_login_in_start_follows_redirects_and_serves_the_audit(site, audit):
    def members_only(page):
        return lambda seen: page if "session=1" in seen.headers.get("cookie", "") else Say(401)

    site.page("/", "/gone", "/posts/4/pin")
    site.pages("/posts/4/pin")
    site["/login"] = Say(302, headers={"Location": "/", "Set-Cookie": "session=1"}, wait=0.2)
    site["/"] = members_only(site.routes["/"])
    run = crawl(audit, "logs_in", url=site.url())
    assert (f"LANDED 200 {site.url()}" in run.out, run.pairs()) == (True, [("/", "/gone")])
    assert ["cookie" in seen.headers for seen in site.seen if seen.path == "/posts/4/pin"] == [False]
