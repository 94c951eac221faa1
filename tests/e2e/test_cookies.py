"""Cookies that a crawl collects in numbers and in an order that no visitor would."""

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
