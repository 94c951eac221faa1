"""HEAD, the fallback to GET, retries and redirects."""

import gzip
import socket

from support.web import Say, anchors, by_method, html, moved, sequence

FINE = Say(body=html("A page that works."))


def test_head_is_used_when_the_body_is_not_needed(site, other, audit):
    site.page("/", "/page", "/big.zip", "/page.txt", other.url("/page"), body="<img src=/i.png>")
    site.pages("/page")
    site.page("/page.txt", "/gone")
    site.file("/i.png")
    site.file("/big.zip", "application/zip")
    other.page("/page", body="Words. " * 2000)
    assert audit().pairs() == [("/page.txt", "/gone")]
    assert [site.methods(path) for path in ("/", "/page", "/i.png", "/big.zip")] == [
        ["GET"],
        ["GET"],
        ["HEAD"],
        ["HEAD"],
    ]
    assert other.methods("/page") == ["HEAD"]
    assert "/robots.txt" not in other.paths()


def test_a_failed_head_is_retried_with_get(site, other, audit):
    heads = {f"/{status}": Say(status) for status in (400, 404, 405, 500)}
    heads |= {"/reset": Say(quirk="reset"), "/silent": Say(quirk="silence"), "/astray": moved("/nowhere", 302)}
    for path, head in heads.items():
        other[path] = by_method(head, FINE)
    site.page("/", *map(other.url, heads))
    assert audit(timeout=1).rows == []
    assert {other.methods(path)[-1] for path in heads} == {"GET"}


def test_one_head_timeout_switches_the_host_to_get(site, other, audit):
    other.otherwise = lambda seen: by_method(Say(quirk="silence"), FINE if "/p" in seen.path else Say(404))(seen)
    site.page("/", *(other.url(f"/p{number}") for number in range(20)))
    assert audit(timeout=1).rows == []
    assert sum(seen.method == "HEAD" for seen in other.seen) == 4


def test_a_get_stops_after_the_headers_when_the_body_is_not_needed(site, other, audit):
    other["/radio"] = by_method(Say(405), Say(type="audio/mpeg", quirk="stream"))
    other["/stalls"] = by_method(Say(405), Say(type="image/png", quirk="stall"))
    site["/live"] = Say(type="video/mp4", quirk="stream")
    site.page("/", "/live", other.url("/radio"), other.url("/stalls"))
    assert audit(timeout=1).rows == []
    assert site.methods("/live") == ["GET"]


def test_what_is_retried(site, audit):
    site["/flaky"] = sequence(Say(502), Say(quirk="silence"), Say(body=html(anchors("/gone"))))
    site["/down"], site["/left"] = Say(500), Say(410)
    site.page("/", "/flaky", "/down", "/left")
    assert audit(timeout=1).found("status_code") == {"/gone": 404, "/down": 500, "/left": 410}
    assert [len(site.methods(path)) for path in ("/flaky", "/down", "/left", "/gone")] == [3, 3, 1, 1]


def test_connections_that_fail(site, other, audit):
    other["/reset"] = Say(quirk="reset")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        refused = f"http://127.0.0.1:{unheard.getsockname()[1]}/"
        site.page("/", refused, other.url("/reset"))
        run = audit()
    assert run.found("verdict", "reason", "status_code", "error") == {
        refused: ("broken", "connection", None, "the connection was refused"),
        other.url("/reset"): (
            "unverified",
            "blocked",
            None,
            "the connection was closed with no response, as when a host blocks us",
        ),
    }


def test_malformed_responses_that_browsers_accept(site, audit):
    page = html(anchors("/gone")).encode()
    site["/huge-header"] = Say(headers={"Content-Security-Policy": "x" * 100_000})
    site["/zipped"] = Say(body=gzip.compress(page), headers={"Content-Encoding": "gzip"})
    site["/untyped"] = Say(body=page, type=None)
    site["/mistyped.png"] = Say(body=b"\x89PNG\r\n")
    site["/to-utf8"] = moved("/é", 302)
    site.pages("/%C3%A9")
    site.page("/", "/huge-header", "/zipped", "/untyped", "/to-utf8", body="<img src=/mistyped.png>")
    assert audit().pairs() == [("/untyped", "/gone"), ("/zipped", "/gone")]


def test_redirects(site, audit):
    site.page("/", "/a", "/b", "/loop", "/disk", "/blank", "/app", "/moved#part", "/twice")
    site["/a"], site["/b"] = moved("/gone"), moved("gone", 307)
    site["/loop"], site["/loop2"] = moved("/loop2"), moved("/loop")
    site["/disk"], site["/blank"], site["/app"] = moved("file:///etc/passwd"), Say(302), moved("zoommtg://join", 302)
    site["/moved"], site["/twice"], site["/then"] = moved("/new", 308), moved("/then"), moved("/new", 302)
    site.page("/new", body="<p id=part>")
    assert audit(show="broken,warning").found("reason", "status_code", "final_url", "suggestion") == {
        "/a": ("http_status", 404, site.url("/gone"), None),
        "/b": ("http_status", 404, site.url("/gone"), None),
        "/loop": ("redirect_loop", 301, site.url("/loop2"), None),
        "/disk": ("bad_redirect", 301, None, None),
        "/blank": ("bad_redirect", 302, None, None),
        "/moved": ("permanent_redirect", 200, site.url("/new"), site.url("/new#part")),
        "/twice": ("permanent_redirect", 200, site.url("/new"), site.url("/then")),
    }
    assert site.methods("/gone") == site.methods("/new") == ["GET"]


def test_twenty_hops_are_followed_and_no_more(site, audit):
    site.otherwise = lambda seen: moved(f"/hop/{int(seen.path[5:]) + 1}", 302) if "/hop/" in seen.path else Say(404)
    site.page("/", "/hop/0", "/slow", "/hop/1000")
    site["/slow"] = Say(body=html(anchors("/hop/5")), wait=0.5)
    site.page("/hop/25")
    assert audit().found("reason") == {"/hop/0": "redirect_loop", "/hop/1000": "redirect_loop"}
    assert len(site.seen) < 80


def test_a_cookie_may_end_a_loop(site, other, audit):
    for host in (site, other):
        host["/p"] = lambda seen: FINE if "seen=1" in seen.headers.get("cookie", "") else moved("/set", 302)
        host["/set"] = moved("/p", 302, Set_Cookie="seen=1")
    site.page("/", "/p", other.url("/p"))
    assert audit().rows == []


def test_a_link_may_carry_its_own_login(site, other, audit):
    other["/p"] = lambda seen: FINE if seen.headers.get("authorization") == "Basic Z3Vlc3Q6cEBzcw==" else Say(404)
    site.page("/", other.url("/p").replace("//", "//guest:p%40ss@"))
    assert audit().rows == []


def test_the_user_agent_names_linkaudit(site, other, audit):
    site.page("/private-title", other.url("/p"))
    audit(site.url("/private-title"))
    assert "linkaudit" in other.seen[-1].headers["user-agent"]
    assert "text/html" in other.seen[-1].headers["accept"]
    assert other.seen[-1].headers["referer"] == site.url("/")


def test_a_page_of_the_site_that_times_out_gets_a_last_try_alone(site, audit):
    site.page("/", "/slow", "/slower", "/hangs")
    site["/slow"], site["/slower"] = (Say(body=anchors(f"/gone{number}"), wait=0.8) for number in (1, 2))
    site["/hangs"] = Say(quirk="silence")
    assert audit(timeout=0.5).found() == {
        **dict.fromkeys(["/gone1", "/gone2"], ("broken", "http_status")),
        "/hangs": ("broken", "timeout"),
    }
    last_tries = sorted(max(seen.time for seen in site.seen if seen.path == path) for path in ("/slow", "/slower"))
    assert (len(site.methods("/hangs")), last_tries[1] - last_tries[0] >= 0.8) == (4, True)
