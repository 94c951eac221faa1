"""Links to other hosts: control requests, parked domains, bot walls, and pages that forward their visitors."""

import random
import re

from support.web import Say, html, moved

ALL = "broken,unverified,warning"
MENU = "<nav><a href=/>Home</a></nav>"
SHELL = html("<div id=app></div><script src=/app.js></script>", "Maps")


def page(title, text="", head=""):
    return Say(body=html(f"{MENU}<main><h1>{title}</h1>{text}</main>", title, head))


def notice(title, body="", status=200):
    return Say(status, html(body, title))


def hosts_with(new_site, routes):
    """A host for each key, which is the path to link to. The value is its response for every path."""
    hosts = {path: new_site() for path in routes}
    for path, host in hosts.items():
        host.otherwise = routes[path]
    return hosts


def reasons(site, audit, links, **options):
    site.page("/", *links)
    return {f"/{url.split('/', 3)[3]}": found for url, found in audit(**options).found().items()}


def test_a_status_counts_unless_the_home_page_gets_it_too(site, new_site, audit):
    routes = {f"/s{status}": Say(status) for status in (400, 404, 406, 410, 415, 418, 426)}
    routes |= {"/bad": Say(400), "/route": Say(404, SHELL), "/app/route": Say(404, SHELL), "/gone": Say(404, SHELL)}
    hosts = hosts_with(new_site, routes)
    hosts["/bad"]["/"] = hosts["/gone"]["/"] = page("Home")
    hosts["/route"]["/"] = hosts["/app/route"]["/app/"] = Say(body=SHELL)
    found = reasons(site, audit, [host.url(path) for path, host in hosts.items()], db="site.db")
    assert found == {
        **{f"/s{status}": ("unverified", "blocked") for status in (400, 406, 415, 418, 426)},
        **dict.fromkeys(["/s404", "/s410", "/bad", "/gone"], ("broken", "http_status")),
        **dict.fromkeys(["/route", "/app/route"], ("unverified", "needs_script")),
    }
    hosts["/s406"]["/"] = page("Home")
    assert audit.command("recheck", "site.db", "--json-out", audit.report).found()[hosts["/s406"].url("/s406")] == (
        "broken",
        "http_status",
    )


def test_walls_and_outages_that_return_200_in_any_language(site, new_site, audit):
    routes = {
        "/reload": Say(body="<script>document.cookie='a=1';location.reload()</script>"),
        "/captcha": notice("Kauppa", "<form><img src=/captcha.png><input name=a></form>"),
        "/outage": notice("502 Bad Gateway"),
        "/blog/unknown": notice("Huolto", "<h1>Palaamme pian</h1>"),
        "/sent": lambda seen: notice("Huolto", "Palaamme pian") if seen.path == "/x" else moved("/x", 302),
        "/loop": lambda seen: Say(body=f"<script>location='{'/loop' if seen.path == '/b' else '/b'}'</script>"),
    }
    links = [host.url(path) for path, host in hosts_with(new_site, routes).items()]
    site["/search"] = notice("Oops", '<div id="cf-error-details">Sorry, you have been blocked</div>', 403)
    site["/contact"] = notice("Contact", "<form><textarea></textarea><div class=g-recaptcha></div></form>")
    site.page("/", *links, "/search", "/contact")
    assert {url.rpartition("/")[2]: found for url, found in audit().found().items()} == {
        **dict.fromkeys(["reload", "captcha", "unknown", "sent", "search"], ("unverified", "blocked")),
        "outage": ("unverified", "unreachable"),
        "loop": ("unverified", "needs_script"),
    }


def test_parked_sites(site, new_site, audit):
    sale, default, suspended, forbidden, sent, lander, one_page, blog = (new_site() for _ in range(8))
    sale.otherwise = notice("example.org", "<h2>This domain may be for sale</h2>")
    default["/"] = notice("Welcome to nginx!", "<p>Further configuration is required.</p>" + " " * 9000)
    suspended["/"], suspended["/s.html"] = moved("/s.html", 302), notice("Account Suspended", " " * 9000)
    forbidden.otherwise = notice("Apache HTTP Server Test Page powered by CentOS", status=403)
    sent.otherwise = lambda seen: Say(403) if "cgi" in seen.path else moved("/cgi-sys/suspendedpage.cgi", 302)
    lander.otherwise = Say(body="<script>window.onload=function(){window.location.href='/lander'}</script>")
    lander["/lander"] = Say(body="<div id=root></div><script src=/parking-lander/main.js></script>")
    one_page.otherwise = page("Bakery", "Sourdough on Fridays.")
    blog["/"], blog["/post"] = page("Is your domain for sale? Ten tips"), page("Account suspended", "What to do.")
    parked = [host.url() for host in (sale, default, suspended, forbidden, lander)] + [sale.url("/a"), sent.url("/a")]
    site.page("/", *parked, one_page.url(), blog.url(), blog.url("/post"))
    assert audit().found() == dict.fromkeys(parked, ("broken", "parked"))
    assert default.methods("/") == ["HEAD", "GET"]


def test_blank_walls_and_error_pages_as_home_pages(site, new_site, audit):
    script = f"<script>{'check(navigator);' * 300}document.cookie = answer; eval(decode(rest))</script>"
    wall, application, gone, blocked, club = (new_site() for _ in range(5))
    wall.otherwise = Say(body=f"{script}<iframe hidden src=/test></iframe>")
    application.otherwise = Say(body=f"{script}<div id=app></div><script src=/app.js></script>")
    gone["/"] = notice("Removed", "<p>What you asked for no longer exists.</p><p>Status 410</p>")
    blocked["/"] = notice("", "<p>Ваш аккаунт временно заблокирован.</p>")
    club["/"] = notice("Chess club", "<p>We meet in room 404 on Fridays.</p>")
    site.page("/", wall.url("/a"), application.url("/a"), gone.url(), blocked.url(), club.url())
    assert audit().found("reason") == {
        wall.url("/a"): "blocked",
        application.url("/a"): "needs_script",
        **dict.fromkeys([gone.url(), blocked.url()], "parked"),
    }


def test_soft_404s_in_one_section(site, new_site, audit):
    def teaser(seen):
        words = " ".join("".join(random.choices("abcdefgh", k=7)) for _ in range(20))
        return Say(body=html(f"{MENU}<p>Hylly on nyt tyhjä. {words}</p>", "Kauppa"))

    sections = {
        "/shop/": page("Kauppa", "Ei löydy täältä mitään."),
        "/text/": Say(body="Not found", type="text/plain"),
        "/blog/": moved("/blog/", 302),
        "/news/": moved("/", 302),
        "/misc/": teaser,
        "/post/7/": page("Pruning", "A note."),  # it ignores the slug
        "/html/": lambda seen: page("Not found") if seen.path.endswith(".html") else Say(404),
        "/link/": moved("/", 302, Set_Cookie="referrer=1"),
    }
    links = []
    for section, response in sections.items():
        host = new_site()
        host.otherwise = lambda seen, section=section, response=response: (
            Say(404) if not seen.path.startswith(section) else response(seen) if callable(response) else response
        )
        host["/"], host["/blog/"], host["/post/7/comments"] = page("Home"), page("Blog"), page("Comments", "None yet.")
        host[f"{section}live"] = page("Saws", "A saw cuts on the pull.")
        host["/misc/saw"] = Say(body=html(f"{MENU}<p>Saha leikkaa vetäen.</p>", "Kauppa"))
        paths = {"/post/7/": ["/post/7/old-slug", "/post/7/comments"], "/misc/": ["/misc/gone", "/misc/saw"]}
        paths |= {"/link/": ["/link/ann"], "/html/": ["/html/gone.html"]}
        links += map(host.url, paths.get(section, [f"{section}gone", f"{section}live"]))
    dead = [f"{section}gone" for section in list(sections)[:5]] + ["/html/gone.html"]
    assert reasons(site, audit, links) == dict.fromkeys(dead, ("broken", "soft_404"))


def test_pages_that_forward_their_visitors(site, other, new_site, audit):
    framing = new_site()
    framing.otherwise = lambda seen: Say(body=f"<frameset><frame src='{other.url(seen.path)}'></frameset>")
    other["/new"] = page("New", "<h2 id=usage>Usage</h2>" + "Words. " * 1000)
    other["/refresh"] = Say(body=html("Moved.", head="<meta http-equiv=refresh content='0; url=/gone'>"))
    other["/header"] = Say(body="Moved.", headers={"Refresh": "0; url=/gone"})
    other["/script"] = Say(body="<script>location.replace('/new' + location.hash)</script>")
    other["/maybe"] = Say(body="<p>Hello</p><script>if (isOld) location = '/gone'</script>")
    links = [*map(other.url, ("/refresh", "/header", "/script#usage", "/script#nope", "/maybe"))]
    assert reasons(site, audit, [*links, framing.url("/new"), framing.url("/lost")], show=ALL) == {
        **dict.fromkeys(["/refresh", "/header", "/lost"], ("broken", "http_status")),
        "/script#nope": ("warning", "missing_fragment"),
    }


def test_forwarding_pages_whose_head_gives_no_length(site, other, audit):
    stub = html("Moved.", head="<meta http-equiv=refresh content='0; url=/gone'>")

    def streamed(body, **headers):
        return Say(body=body, headers={"Content-Length": None, **headers}, quirk="close")

    other["/script"] = streamed(stub)
    other["/padded"] = Say(body=stub + " " * 9000)
    other["/long"] = Say(body=html("Words. " * 3000))
    other["/endless"] = Say(quirk="stream")
    other["/compressed"] = lambda seen: (
        streamed(html("Words. " * 3000)) if "gzip" in seen.headers["accept-encoding"] else other.routes["/long"]
    )
    articles = [f"/article{number}" for number in range(30)]  # they say nothing about the pages after them
    other.routes |= dict.fromkeys(articles, streamed(html("Words. " * 3000)))
    links = map(other.url, [*articles, "/script", "/padded", "/long", "/endless", "/compressed"])
    assert reasons(site, audit, links, show=ALL) == dict.fromkeys(["/script", "/padded"], ("broken", "http_status"))
    assert other.methods("/script") == ["HEAD", "GET"]
    assert other.methods("/long") == other.methods("/compressed") == ["HEAD"]


def test_http_that_fails_where_https_works(site, new_site, audit, internet):
    secure, plain = internet.secure("shut.stub", "club.stub"), internet.plain("club.stub")
    secure.routes |= {path: page(path) for path in ("/page", "/missing", "/sent")}
    plain["/sent"] = moved("/elsewhere", 302)
    upgraded = ["shut.stub/page", "club.stub/missing", "club.stub/sent"]
    site.page("/", *(f"http://{name}" for name in (*upgraded, "shut.stub/gone", "club.stub/gone")))
    assert audit(env=internet.env, show=ALL).found("verdict", "suggestion") == {
        **{f"http://{name}": ("warning", f"https://{name}") for name in upgraded},
        **dict.fromkeys(["http://shut.stub/gone", "http://club.stub/gone"], ("broken", None)),
    }


def test_videos_and_invites(site, audit, internet):
    platform = internet.secure("www.youtube.com", "youtu.be", "discord.gg", "discord.com")
    statuses = {"playsAnyway": 401, "wasRemoved_": 404, "neverWas___": 400, "isPrivate__": 403, "stillThere_": 200}
    platform.otherwise = lambda seen: (
        Say(statuses[seen.path[-11:]], "{}", "application/json")
        if re.match("/oembed|/api/", seen.path)
        else Say(body=SHELL)
    )
    videos = [f"https://www.youtube.com/watch?v={name}" for name in statuses] + ["https://youtu.be/wasRemoved_?t=3"]
    frames = [f"https://www.youtube.com/embed/{name}" for name in ("playsAnyway", "wasRemoved_", "stillThere_")]
    invites = ["https://discord.gg/wasRemoved_", "https://discord.com/invite/stillThere_"]
    site.page("/", *videos, *invites, body="".join(f"<iframe src={url}></iframe>" for url in frames))
    run = audit(env=internet.env, show=ALL)
    assert run.found() == {
        **dict.fromkeys([*videos[1:3], videos[5], *frames[:2], invites[0]], ("broken", "soft_404")),
        videos[3]: ("broken", "private"),
    }
    assert "oembed" not in run.text
    site.page("/", videos[3])  # with no other video to compare with, YouTube may be refusing us
    assert audit(env=internet.env).found() == {videos[3]: ("unverified", "private")}


def test_a_host_that_drops_our_connections_is_refusing_us(site, audit, internet):
    host = internet.secure("wiki.stub")
    host.otherwise = lambda seen: (
        Say(quirk="reset") if len(host.seen) > 5 else Say(404) if "audit" in seen.path else page("A")
    )
    site.page("/", *(f"https://wiki.stub/{name}" for name in "abcdefgh"))
    found = audit(env=internet.env).found()
    assert (set(found.values()), len(found) > 3) == ({("unverified", "blocked")}, True)  # and none waits for a timeout
