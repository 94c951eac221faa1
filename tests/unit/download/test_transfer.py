"""The real handler, without the rerouting that crawls in the tests get. libcurl needs no DNS for *.localhost."""

import asyncio
import contextlib

import pytest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.spiders import Spider
from support.web import Say, Site, moved

from linkaudit.download.errors import DownloadError
from linkaudit.download.handler import CurlDownloadHandler
from linkaudit.download.transfer import ADDRESSES_KEY


@pytest.fixture
def twin(site):
    """The same port as `site`, at another address."""
    with contextlib.closing(Site(address="127.0.0.2", port=site.port)) as twin:
        yield twin


def request(url, address="127.0.0.1", proxy=None, **arguments):
    return Request(url, meta={ADDRESSES_KEY: (address,), "proxy": proxy}, **arguments)


def download(*requests):
    """One after another, so that a handle is reused. Returns each status, or None for a failure."""

    async def run():
        handler, statuses = CurlDownloadHandler(Crawler(Spider)), []
        for one in requests:
            try:
                statuses.append((await handler.download_request(one)).status)
            except DownloadError:
                statuses.append(None)
        await handler.close()
        return statuses

    return asyncio.run(run())


def test_only_the_vetted_address_is_contacted(site, twin):
    site.otherwise, twin.otherwise = Say(), moved(site.url("/followed"))
    statuses = download(
        request(f"http://a.localhost:{site.port}/a", "127.0.0.2"),
        request(f"http://b.localhost:{site.port}/b"),
        request(f"http://-c.localhost:{site.port}/c", "127.0.0.2"),  # to RESOLVE, a hyphen means "forget this name"
        request(f"http://a.localhost:{site.port}/e", "127.0.0.2"),
    )
    assert (statuses, site.paths(), twin.paths()) == ([301, 200, None, 301], ["/b"], ["/a", "/e"])


def test_nothing_of_a_request_stays_set_for_the_next(site, other):
    site.otherwise = Say(headers={"Connection": "close"})
    download(
        request(site.url("/proxied"), proxy=f"http://me:pw@127.0.0.1:{other.port}"),
        request(site.url("/head").replace("//", "//me:pw@"), method="HEAD", headers={"X-Key": "1"}),
        request(site.url("/a")),
        request(site.url("/post"), method="POST", body="a=1"),
        request(site.url("/b")),
    )
    assert (other.paths(), [seen.method for seen in site.seen]) == (
        [site.url("/proxied")],
        ["HEAD", "GET", "POST", "GET"],
    )
    assert set(site.seen[1].headers) == set(site.seen[3].headers) <= {"host", "accept", "user-agent"}


def test_a_protocol_error_is_retried_only_on_a_reused_connection(site):
    site["/head"], site["/next"], site["/bad"] = Say(stray=b"body"), Say(), Say(body=b"not HTTP", quirk="raw")
    head, url = request(site.url("/head"), method="HEAD"), site.url("/next")
    statuses = download(request(site.url("/bad")), head, request(url, method="POST"), head, request(url))
    assert statuses == [None, 200, None, 200, 200]
    assert (site.methods("/bad"), sorted(site.methods("/next"))) == (["GET"], ["GET", "GET", "POST"])
