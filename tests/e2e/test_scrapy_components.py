"""A Scrapy user's middlewares, settings and commands work as in any project."""

import json

import pytest
from support.web import Say, anchors, html, moved, sequence

COMPONENTS = """
from scrapy import Request, Spider, signals
from scrapy.exceptions import IgnoreRequest

class ReplacesRequest:
    def process_request(self, request):
        if "x-mine" not in request.headers:
            return request.replace(headers={**request.headers, "X-Mine": "1"})

class MakesRequest:
    def process_request(self, request):
        if request.url.endswith("/stale"):
            return Request(request.url + "?fresh")

class RequestsAgain:
    def process_response(self, request, response):
        return Request(request.url + "?fresh") if request.url.endswith("/stale") else response

class SendsAway:
    def process_response(self, request, response):
        away = response.headers.get("X-Mirror")
        return request.replace(url=away.decode()) if away else response

class RewritesStatus:
    def process_response(self, request, response):
        status = {"stale": 200, "fine": 410}.get(request.url.rpartition("/")[2])
        return response.replace(status=status or response.status)

class Ignores:
    def process_request(self, request):
        if request.url.endswith("/stale"):
            raise IgnoreRequest

    def process_response(self, request, response):
        if request.url.endswith("/fine"):
            raise IgnoreRequest
        return response

class CountsSignals:
    NAMES = "request_reached_downloader headers_received bytes_received response_downloaded request_left_downloader "
    NAMES += "response_received"

    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.handlers = [lambda name=name: crawler.stats.inc_value(f"seen/{name}") for name in cls.NAMES.split()]
        for name, handler in zip(cls.NAMES.split(), self.handlers):
            crawler.signals.connect(handler, getattr(signals, name))
        return self

class Plain(Spider):
    name = "plain"

    async def start(self):
        yield Request(self.url, cookies={"given": "1"})

    def parse(self, response):
        yield {"title": response.css("title::text").get(), "status": response.status}
"""


@pytest.fixture
def crawl(site, audit):
    (audit.folder / "mine.py").write_text(COMPONENTS)

    def run(*settings, middleware=None, **arguments):
        settings += (f'DOWNLOADER_MIDDLEWARES={{"mine.{middleware}": 543}}',) if middleware else ()
        words = [word for setting in settings for word in ("-s", setting)]
        return audit.scrapy("linkcheck", "-O", audit.report, *words, **{"url": site.url(), **arguments})

    return run


@pytest.fixture
def stale(site):
    site.page("/", "/stale", "/fine")
    site["/stale"] = Say(404, html(anchors("/in-the-body")))
    site.page("/stale?fresh", "/gone")
    site.pages("/fine")
    return site


def test_a_middleware_replaces_every_request(stale, crawl):
    run = crawl(middleware="ReplacesRequest", concurrency=1)
    assert (run.status, run.pairs()) == (0, [("/", "/stale")])
    assert {seen.headers.get("x-mine") for seen in stale.seen} == {"1"}


@pytest.mark.parametrize("middleware", ["MakesRequest", "RequestsAgain"])
def test_a_middleware_returns_a_new_request(stale, crawl, middleware):
    run = crawl(middleware=middleware, concurrency=1)
    assert (run.status, run.pairs()) == (0, [("/stale", "/gone")])


def test_secrets_do_not_follow_a_request_that_a_middleware_sends_elsewhere(site, other, crawl):
    site["/"] = Say(headers={"X-Mirror": other.url()})
    other.page("/")
    assert crawl(middleware="SendsAway", header="X-Token: s3cret\nCookie: id=s3cret").status == 0
    assert (set(other.paths()), "s3cret" in str(other.seen)) == ({"/"}, False)


def test_a_middleware_rewrites_a_status(stale, crawl):
    assert crawl(middleware="RewritesStatus").found("status_code") == {"/fine": 410, "/in-the-body": 404}


def test_a_middleware_ignores_requests(stale, crawl):
    run = crawl(middleware="Ignores", show="broken,skipped")
    assert (run.status, run.found("reason")) == (0, {"/stale": "excluded", "/fine": "excluded"})


def test_the_downloaders_stats_and_signals(site, crawl):
    site.page("/", "/gone")
    log = crawl('EXTENSIONS={"mine.CountsSignals": 0}', "LOG_LEVEL=INFO").err
    signals = ("request_reached_downloader", "headers_received", "response_downloaded", "request_left_downloader")
    counts = ["downloader/request_count", "downloader/response_count", "response_received_count"]
    for name in [*counts, *(f"seen/{name}" for name in (*signals, "bytes_received", "response_received"))]:
        assert f"'{name}': {len(site.seen)}," in log


def test_settings_are_the_defaults_of_options(site, crawl):
    site.file("/robots.txt", "text/plain", "User-agent: *\nDisallow: /")
    slow = [f"/{number}.png" for number in range(6)]
    site["/"] = Say(body=anchors("/a", "/down", *slow), headers={"Set-Cookie": "a=1"})
    site.page("/a", "/b")
    site.page("/b", "/too-deep")
    site.routes.update(dict.fromkeys(slow, Say(type="image/png", wait=0.1)), **{"/down": Say(500)})
    settings = ("USER_AGENT=Mine", "ROBOTSTXT_OBEY=0", "DEPTH_LIMIT=1", "CONCURRENT_REQUESTS_PER_DOMAIN=2")
    assert set(crawl(*settings, "RETRY_TIMES=4", "COOKIES_ENABLED=0").found()) == {"/down"}
    assert {(seen.headers["user-agent"], seen.headers.get("cookie")) for seen in site.seen} == {("Mine", None)}
    assert (site.most_busy, len(site.methods("/down"))) == (2, 5)
    site.seen.clear()
    settings += ("RETRY_ENABLED=0", "COOKIES_ENABLED=0")
    assert set(crawl(*settings, user_agent="Option", max_depth=2).found()) == {"/down", "/too-deep"}
    assert ({seen.headers["user-agent"] for seen in site.seen}, len(site.methods("/down"))) == ({"Option"}, 1)


def test_download_timeout_and_jobdir(site, other, audit, crawl):
    site.page("/", other.url("/hangs"), "/slow")
    other["/hangs"], site["/slow"] = Say(quirk="silence"), sequence(Say(quirk="silence"), Say(body="A page"))
    assert crawl("JOBDIR=job", max_time=1).status == 3
    run = crawl("JOBDIR=job", "DOWNLOAD_TIMEOUT=0.5", "RETRY_TIMES=0")
    assert ("Resuming" in run.err, "within 0.5 s" in run.rows[0]["error"]) == (True, True)


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("AUTOTHROTTLE_ENABLED=1", "delay"),
        ("HTTPCACHE_ENABLED=1", "cache_external"),
        ("DOWNLOAD_VERIFY_CERTIFICATES=0", "ca_file"),
        ("DEPTH_LIMIT=deep", "max_depth"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(site, crawl, setting, advice):
    run = crawl(setting)
    assert (run.status, site.seen, setting.partition("=")[0] in run.err, advice in run.err) == (2, [], True, True)


def test_closespider_settings_stop_an_audit(site, crawl):
    site.page("/", "/gone", "/hangs")
    site["/hangs"] = Say(quirk="silence")
    run = crawl("CLOSESPIDER_TIMEOUT=1", timeout=600)
    assert (run.status, run.pairs()) == (3, [("/", "/gone")])


def test_fetch_shell_and_a_plain_spider(site, audit):
    site["/"] = moved("/home", 302, Set_Cookie="a=1")
    site["/home"] = lambda seen: Say(body=html(title=seen.headers.get("cookie")))
    assert "<title>a=1</title>" in audit.command("fetch", site.url(), module="scrapy").out
    assert audit.command("shell", site.url(), "-c", "response.status", module="scrapy").out.strip() == "200"
    (audit.folder / "mine.py").write_text(COMPONENTS)
    run = audit.scrapy("plain", "-s", "SPIDER_MODULES=mine", "-O", "a.json", "-O", "a.csv", url=site.url())
    assert (run.status, json.loads((audit.folder / "a.json").read_text())) == (
        0,
        [{"title": "given=1; a=1", "status": 200}],
    )
    assert (audit.folder / "a.csv").read_text().splitlines()[0] == "title,status"


@pytest.mark.parametrize("options", [{"env": {"SCRAPY_SETTINGS_MODULE": ""}}, {}, {"log_level": "DEBUG"}])
def test_the_requests_and_rows_are_the_same_with_or_without_settings_and_a_log(site, audit, options):
    site.page("/", "/moved", "/no-head.png", "/gone")
    site["/moved"] = Say(302, headers={"Location": "/also-gone"})
    site["/no-head.png"] = lambda seen: Say(405) if seen.method == "HEAD" else Say(type="image/png")
    run = audit(**options)
    assert run.found("status_code") == {"/moved": 404, "/gone": 404}
    assert ("Crawled (200)" in run.err) == ("log_level" in options)
    assert [seen.method for seen in site.seen if seen.path == "/no-head.png"] == ["HEAD", "GET"]
    assert all("linkaudit/" in seen.headers["user-agent"] and seen.headers["accept-language"] for seen in site.seen)


def test_concurrent_requests_limits_an_audit(site, crawl):
    images = [f"/{number}.png" for number in range(6)]
    site.page("/", *images)
    site.routes.update(dict.fromkeys(images, Say(type="image/png", wait=0.05)))
    assert (crawl("CONCURRENT_REQUESTS=1").status, site.most_busy) == (0, 1)
