"""Cookies follow RFC 6265, though a crawl collects them in numbers and in an order that no visitor would."""

import pytest
from support.web import Say, anchors, html, moved


def test_links_that_share_a_gate(site, audit):
    def page(seen):
        if "pass=1" not in seen.headers.get("cookie", ""):
            return moved("/gate", 302)
        return Say(404) if seen.path == "/gone" else Say(body=html(anchors(f"{seen.path}-dead")))

    site.routes.update(dict.fromkeys(["/a", "/b", "/gone"], page))
    site["/gate"] = Say(302, headers={"Location": "/gone", "Set-Cookie": "pass=1; Path=/"}, wait=0.3)
    site.page("/", "/a", "/b", "/gone")
    assert set(audit().found()) == {"/gone", "/a-dead", "/b-dead"}


def test_nonces_do_not_pile_up(site, audit):
    members = [f"/members/{number}" for number in range(40)]
    for number, path in enumerate(members):
        site[path] = moved("/last", 302, Set_Cookie=f"nonce{number}={'x' * 300}; Path=/")
    site["/"] = Say(body=anchors(*members), headers={"Set-Cookie": "session=1"})
    site.pages("/last")
    assert audit(concurrency=1).found() == {}
    cookies = [seen.headers["cookie"] for seen in site.seen if seen.path in members]
    assert 5000 < max(map(len, cookies)) < 8000
    assert all("session=1" in header for header in cookies)


def test_which_cookies_are_sent_where(site, other, audit):
    """One chain of redirects sets the cookies, and then visits each URL. The order is therefore known."""
    given = {
        "www.shop.test/set": [
            *("id=short; Path=/", "id=long; Path=/deep", "wide=1; Domain=shop.test"),
            *("foreign=1; Domain=else.test", "secure=1; Secure", "old=1; Max-Age=0"),
        ],
        "me.github.io/set": ["suffix=1; Domain=github.io", "own=1; Domain=me.github.io"],
        "github.io/set": ["itself=1; Domain=github.io"],
        "localhost/set": ["secure=1; Secure", "named=1; Domain=localhost"],
    }
    expected = {
        "www.shop.test/deep/page": "id=long; id=short; wide=1",
        "www.shop.test/deeper": "id=short; wide=1",
        "sub.www.shop.test/": "wide=1",
        "shop.test/": "wide=1",
        "myshop.test/": None,
        "else.test/": None,
        "me.github.io/": "own=1",
        "you.github.io/": None,
        "github.io/": "itself=1",
        "localhost/": "secure=1; named=1",
    }
    chain, sent = [*given, *expected], {}
    links = [f"http://{place.replace('/', f':{other.port}/', 1)}" for place in chain]

    def answer(seen):
        place = seen.headers["host"].partition(":")[0] + seen.path
        if place not in chain:
            return Say(404)
        sent.setdefault(place, seen.headers.get("cookie"))
        cookies = "\r\nSet-Cookie: ".join(given.get(place, ())) or None
        return Say() if place == chain[-1] else moved(links[chain.index(place) + 1], 302, Set_Cookie=cookies)

    other.otherwise = answer
    site.page("/", links[0])
    assert audit(env={"STUB_NAMES": {"*": ["127.0.0.1"]}}).found() == {}
    assert {place: sent[place] for place in expected} == expected


@pytest.mark.parametrize("spoiled", [Say(404), moved("/fr/gone", 302), Say(500)], ids=["404", "redirect", "500"])
def test_a_language_switch_does_not_make_pages_broken(site, audit, spoiled):
    def english_only(page):
        return lambda seen: spoiled if "lang=fr" in seen.headers.get("cookie", "") else page

    guides = [f"/guide{number}" for number in range(30)]
    site.page("/", "/switch", "/contents")
    site["/switch"] = moved("/", 302, Set_Cookie="lang=fr")
    site["/contents"] = Say(body=anchors(*guides), wait=0.3)
    for path in guides:
        site[path] = english_only(Say(body=f"About {path}" + anchors("/gone") * (path == guides[-1])))
    assert audit(header="Cookie: session=1").pairs() == [(guides[-1], "/gone")]
    assert all("session=1" in seen.headers["cookie"] for seen in site.seen if seen.path in guides)


def test_a_consent_page_for_new_visitors_does_not_hide_a_dead_link(site, audit):
    consent = Say(body="Do you agree?")
    site.otherwise = lambda seen: Say(404) if "agreed" in seen.headers.get("cookie", "") else consent
    site.page("/", "/agree")
    site["/agree"] = Say(body=anchors("/gone"), headers={"Set-Cookie": "agreed=1"})
    assert audit().pairs() == [("/agree", "/gone")]


def test_a_language_that_is_kept_in_the_session_does_not_make_pages_broken(site, audit):
    def page(seen):
        is_french = "/switch" in site.paths() and "session=1" in seen.headers.get("cookie", "")
        return Say(404) if is_french else Say(body="A guide")

    site["/"] = Say(body=anchors("/switch", "/contents"), headers={"Set-Cookie": "session=1"})
    site["/switch"] = moved("/", 302)
    site["/contents"] = Say(body=anchors("/guide", "/gone"), wait=0.3)
    site["/guide"] = page
    assert audit().pairs() == [("/contents", "/gone")]


@pytest.mark.parametrize("source", ["file", "form"])
def test_a_large_session_is_sent_whole(site, audit, source):
    parts = {f"part{number}": "x" * 3500 for number in range(3)}

    def for_members(page):
        return lambda seen: page if seen.headers.get("cookie", "").count("x" * 3500) == 3 else Say(401)

    nonces = "\r\nSet-Cookie: ".join(["small=1", f"nonce={'n' * 2000}"])
    site["/"] = for_members(Say(body='<a href="/logout">Log out</a>' + anchors("/more")))
    site["/more"] = Say(body=anchors("/next"), headers={"Set-Cookie": nonces})
    site["/next"] = for_members(Say(body=anchors("/gone")))
    if source == "file":
        lines = (f"127.0.0.1\tFALSE\t/\tFALSE\t0\t{name}\t{value}\n" for name, value in parts.items())
        (audit.folder / "cookies.txt").write_text("".join(lines))
        run = audit(cookies="cookies.txt")
    else:
        site["/login"] = Say(body="<form method=post action=/in><input type=password name=p></form>")
        site["/in"] = moved("/", 302, Set_Cookie="\r\nSet-Cookie: ".join(map("=".join, parts.items())))
        (audit.folder / "linkaudit.toml").write_text('[login]\nurl = "/login"\nfields = { p = "pear" }')
        run = audit()
    assert run.pairs() == [("/next", "/gone")]
    header = next(seen.headers["cookie"] for seen in site.seen if seen.path == "/next")
    assert ("small=1" in header, "nonce=" in header) == (True, False)


def test_an_attribute_that_is_not_valid_is_ignored(site, audit):
    attributes = [
        'Path="/"',
        "Path",
        "Path=next",
        "Domain=",
        "Domain",
        "Max-Age=soon",
        "Version=2",
        "Port=1",
        "Expires",
    ]
    cookies = [f"c{number}=1; {attribute}" for number, attribute in enumerate(attributes)]
    site["/"] = Say(body=anchors("/next"), headers={"Set-Cookie": "\r\nSet-Cookie: ".join(cookies)})
    site.pages("/next")
    assert audit().rows == []
    header = next(seen.headers["cookie"] for seen in site.seen if seen.path == "/next")
    assert header.split("; ") == [cookie.partition(";")[0] for cookie in cookies]
