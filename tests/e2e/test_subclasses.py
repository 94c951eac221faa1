"""A user's own spiders, with Scrapy's stock means of steering."""

from support.web import urlset

SPIDERS = """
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
"""


def crawl(audit, name, **arguments):
    (audit.folder / "mine.py").write_text(SPIDERS)
    return audit.scrapy(name, "-s", "SPIDER_MODULES=mine", "-O", audit.report, **arguments)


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
