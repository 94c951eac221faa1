"""Bad input gets one line, and an audit that read no page never exits with 0."""

import signal
import time

import pytest
from support.web import Say, moved, wait_until


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing to audit"),
        (["URL", "--max-page", "3"], "--max-page"),
        (["URL", "--max-pages", "many"], "invalid max_pages"),
        (["URL", "--exclude", "["], "not a regular expression"),
        (["URL", "--json-out", "file/report.json"], "can't write to file/report.json"),
        (["URL", "--csv-out", "."], "it is a folder"),
        (["URL", "--csv-out", "gopher://host/a.csv"], "gopher"),
        (["URL", "--csv-out", "s3:bucket/a.csv"], "s3://bucket/name"),
        (["URL", "--csv-out", "%(date)s.csv"], "%(date)s is unknown"),
        (["URL", "--summary-out", "%(time)d.json"], "can't write to %(time)d.json"),
        (["URL", "--csv-out", "a", "--json-out", "./a"], "two reports"),
        (["URL", "--summary-out", "-", "--json-out", "/dev/stdout"], "two reports"),
        (["URL", "--csv-out", "s3://key:s3cret/s3cret@bucket/a.csv"], "AWS_SECRET_ACCESS_KEY"),
        (["URL", "--csv-out", "s3://bucket/a#1.csv"], "no # or ?"),
        (["URL", "--csv-out", "s3://[bucket/a.csv"], "not a valid URL"),
        (["URL", "--csv-out", "a" * 300], "too long"),
        (["URL", "--urls", "a" * 300], "too long"),
        (["./" + "a" * 300], "too long"),
        (["URL", "--config", "~nobody-at-all/a.toml"], "can't read"),
        (["URL", "--csv-out", "out\report.csv"], "single quotes"),
        (["URL", "--exclude", "\bgone\b"], "single quotes"),
        (["URL", "--urls", "file", "--csv-out", "file"], "inputs"),
        (["URL", "--baseline", "file", "--html-out", "file"], "inputs"),
        (["URL", "--json-out", "linkaudit.toml"], "inputs"),
        (["URL", "--ca-file", "file"], "invalid ca_file"),
        (["URL", "--header", "A: ${NOT_SET_ANYWHERE}"], "NOT_SET_ANYWHERE"),
        (["./public"], "there is no folder ./public"),
        (["ftp://me:s3cret@example.org"], "not an http or https address"),
    ],
)
def test_usage_errors(site, audit, words, message):
    (audit.folder / "file").touch()
    run = audit.command(*(site.url() if word == "URL" else word for word in words))
    assert (run.status, run.out, len(run.err.splitlines()), site.seen) == (2, "", 1, [])
    assert message in run.err
    assert "s3cret" not in run.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-a", "max_page=3"], "unknown option max_page"),
        (["-O", "file/a.json"], "can't write"),
        (["-O", "a.doc"], "doc"),
        (["-O", "a.json", "-a", "summary_out=a.json"], "two reports"),
        (["-O", "a.json", "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=1"], "can't set up the reports"),
        (["-O", "s3://bucket/a.json", "-s", "AWS_ENDPOINT_URL=nonsense"], "can't set up the reports"),
        (["-O", "%(day)s.csv"], "%(day)s is unknown"),
        (["-s", "LINKAUDIT_SHOULD_CRAWL=no.such"], "SHOULD_CRAWL"),
    ],
)
def test_usage_errors_through_scrapy(site, audit, words, message):
    (audit.folder / "file").touch()
    run = audit.scrapy("linkcheck", *words, url=site.url())
    assert (run.status, site.seen) == (2, [])
    assert message in run.err


@pytest.mark.parametrize(
    ("routes", "message"),
    [
        ({"/": Say(500)}, "500 Internal Server Error"),
        ({"/": Say(401)}, "--header"),
        ({"/": moved("/login", 302), "/login": Say(body="<a href=/help>Help</a><input type=password>")}, "login"),
        ({"/": moved("/")}, "loop"),
        ({"/": Say(204)}, "it is empty"),
        ({"/": Say(type="application/pdf")}, "not a web page"),
        ({"/robots.txt": Say(body="User-agent: *\nDisallow: /", type="text/plain")}, "--ignore-robots"),
    ],
    ids=["down", "401", "login", "loop", "empty", "file", "robots"],
)
def test_an_audit_that_read_no_page_keeps_the_earlier_report(site, audit, routes, message):
    site.routes.update(routes)
    audit.report.write_text('["earlier"]')
    run = audit.command(site.url(), "--json-out", audit.report, "--quiet")
    assert (run.status, run.rows, len(run.err.splitlines())) == (3, ["earlier"], 1)
    assert message in run.err


def test_a_dead_start_page_is_a_row_with_no_source(site, audit):
    run = audit.scrapy("linkcheck", "-O", audit.report, url=site.url())
    assert (run.status, run.pairs()) == (3, [("", "/")])


@pytest.fixture
def stuck(site):
    site.page("/", "/gone", "/hangs")
    site["/hangs"] = Say(quirk="silence")
    return site


def test_max_time(stuck, audit):
    run = audit(max_time="2s", timeout=100, show="broken,skipped")
    assert (run.status, run.found("reason")) == (3, {"/gone": "http_status", "/hangs": "not_reached"})
    assert "max_time" in run.err


def test_ctrl_c_stops_at_once_and_writes_what_was_found(stuck, audit):
    process = audit.start(stuck.url(), "--json-out", audit.report, "--timeout", 100, start_new_session=True)
    wait_until(lambda: "/gone" in process.stderr.readline())
    process.send_signal(signal.SIGINT)
    pressed = time.monotonic()
    run = audit.finish(process)
    assert time.monotonic() - pressed < 20  # far from the timeout
    assert (run.status, run.pairs()) == (130, [("/", "/gone")])
    assert "incomplete" in run.out


HOOKS = """
import os, signal
from linkaudit import signals

class Signal:
    def process_item(self, item):
        os.kill(os.getpid(), getattr(signal, os.environ["SIGNAL"]))
        return item

class InRequest:
    def process_request(self, request):
        return 1 / 0 if request.url.endswith("/a") else None

class InResponse:
    def process_response(self, request, response):
        return 1 / 0 if request.url.endswith("/a") else response

class InPipeline:
    def process_item(self, item):
        return 1 / 0

class InHandler:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.checked, signals.checked)
        return cls()

    def checked():
        return 1 / 0
"""


def start_with(audit, site, setting, name, **env):
    (audit.folder / "hooks.py").write_text(HOOKS)
    words = ["-a", f"url={site.url()}", "-O", audit.report, "-s", f'{setting}={{"hooks.{name}": 543}}']
    return audit.start("crawl", "linkcheck", *words, module="scrapy", env=env)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_the_reports_are_written(site, audit, name):
    site.page("/", "/a", "/b", "/c")
    audit.report.write_text('["earlier"]')
    run = audit.finish(start_with(audit, site, "ITEM_PIPELINES", "Signal", SIGNAL=name))
    assert (run.status, len(run.pairs()), "interrupted" in run.err) == (130, 3, True)


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("DOWNLOADER_MIDDLEWARES", "InRequest"),
        ("DOWNLOADER_MIDDLEWARES", "InResponse"),
        ("ITEM_PIPELINES", "InPipeline"),
        ("EXTENSIONS", "InHandler"),
    ],
)
def test_an_internal_error_fails_the_audit(site, audit, setting, name):
    site.page("/", "/a")
    process = start_with(audit, site, setting, name)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err, "ZeroDivisionError" in err) == (3, True, True)
    assert "damaged" not in out


def test_ssl_cert_file_must_name_a_file(site, audit):
    run = audit(env={"SSL_CERT_FILE": "absent.pem"})
    assert (run.status, "invalid SSL_CERT_FILE" in run.err, site.seen) == (2, True, [])
