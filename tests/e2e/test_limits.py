"""Crawl traps, size limits, and servers that misbehave at random."""

import gzip
import random

import pytest
from support.web import Say, anchors, by_method, html, moved, sequence

from linkaudit.core.models import Verdict


def relative_links(seen):
    return Say(body=html(anchors("news/", "shop/", "team/"), "Event"))


def test_a_relative_link_that_leads_ever_deeper_is_reported(site, audit):
    site.otherwise = lambda seen: relative_links(seen) if seen.path.startswith("/trap") else Say(404)
    site.page("/", "/trap/", "/gone")
    run = audit(show="broken,warning")
    assert set(run.found().values()) == {("broken", "http_status"), ("warning", "trap")}
    assert len(site.seen) < 30
    assert "crawl trap" in run.out


def test_a_long_archive_is_not_a_trap(site, audit):
    for number in range(2000):
        author = "".join("aeioubcdfg"[int(digit)] for digit in str(number // 40))
        site[f"/archive?page={number}"] = Say(body=html(f"By {author}" + anchors(f"?page={number + 1}"), "Archive"))
    site.page("/", "/archive?page=0")
    assert audit(show="broken,warning").found("verdict") == {"/archive?page=2000": "broken"}


def test_an_oversized_or_corrupt_body_gets_a_row_and_the_audit_continues(site, audit):
    site["/endless"] = Say(quirk="stream")
    site["/bomb"] = Say(body=gzip.compress(b" " * 40_000_000, 1), headers={"Content-Encoding": "gzip"})
    site["/garbled"] = Say(body=b"not gzip", headers={"Content-Encoding": "gzip"})
    site["/cut"] = Say(body=html(anchors("/gone")), quirk="short")
    site["/film"] = Say(type="video/mp4", headers={"Content-Length": 10**10}, quirk="stall")
    site.page("/", "/endless", "/bomb", "/garbled", "/cut", "/film")
    assert audit().found("verdict", "error") == {
        "/endless": ("unverified", "larger than 32 MiB, so it was not read"),
        "/bomb": ("unverified", "larger than 32 MiB, so it was not read"),
        "/garbled": ("unverified", "the response is too damaged to read"),
        "/cut": ("unverified", "the response was cut off before its end"),
        "/gone": ("broken", "404 Not Found"),
    }


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_behaviours_leaves_every_link_with_one_verdict(site, other, audit, seed):
    generator = random.Random(seed)
    urls = [host.url(f"/{number}{generator.choice(['', '.png'])}") for host in (site, other) for number in range(40)]

    def behaviour():
        return generator.choice(
            [
                Say(body=html(anchors(*generator.sample(urls, 3)))),
                Say(generator.choice([204, 304, 401, 403, 404, 410, 429, 500, 503, 999])),
                Say(body=generator.randbytes(50), type=generator.choice([None, "text/html", "text/css", "image/png"])),
                Say(body="x", quirk=generator.choice(["reset", "short"])),
                Say(body=b"x", headers={"Content-Encoding": generator.choice(["gzip", "br", "zstd", "odd"])}),
                moved(generator.choice([*urls, "http://[", "mailto:a", "file:///a", ""]), Set_Cookie="a=b"),
                moved(generator.choice(urls), 302),
            ]
        )

    for url in urls:
        host = site if url.startswith(site.origin + "/") else other
        mix = generator.choice([lambda a, _: a, by_method, sequence])
        host[url.removeprefix(host.origin)] = mix(behaviour(), behaviour())
    tags = ['<a href="{}">a</a>', '<img src="{}">', '<link rel=stylesheet href="{}">', '<iframe src="{}"></iframe>']
    site.page("/", body="".join(generator.choice(tags).format(url) for url in urls))
    run = audit(show="all")
    from_home = [row for row in run.rows if row["source_url"] == site.url()]
    assert sorted(row["target_url"] for row in from_home) == sorted(urls)
    assert all(row["verdict"] in set(Verdict) and row["reason"] != "not_reached" for row in run.rows)
    assert all((row["verdict"] == "ok") == (row["error"] is None) for row in run.rows)
    assert run.status == 3  # some pages are cut off or damaged


def test_filters_in_the_path(site, audit):
    def shop(seen):
        chosen = seen.path.split("/")
        return Say(body=anchors(*(f"{seen.path}/{name}" for name in "abcdefgh" if name not in chosen)))

    site.otherwise = lambda seen: shop(seen) if seen.path.startswith("/shop") else Say(404)
    site.page("/", "/shop")
    assert set(audit(show="broken,warning").found().values()) == {("warning", "trap")}
    assert len(site.seen) < 100  # of 109,601


def test_a_gallery_is_not_a_trap(site, audit):
    photos = [f"/photo?id={number}" for number in range(250)]
    for path in photos:
        site[path] = Say(body=f'<img src="/file{path}">')
        site.file(f"/file{path}")
    site[f"/file{photos[-1]}"] = Say(404)
    site.page("/", *photos)
    assert set(audit(show="broken,warning").found()) == {f"/file{photos[-1]}"}
