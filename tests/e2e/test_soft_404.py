import uuid

import pytest
from support.web import Say, anchors, html, moved

MENU = "<div class=menu>" + " ".join(f"<span>aisle {word}</span>" for word in ["one", "two", "three"] * 30) + "</div>"
ALL = "broken,unverified,warning"


def shop(title, text, head=""):
    return Say(body=html(f"{MENU}<h1>{title}</h1><p>{text}</p>", title, head))


def article(subject):
    return Say(body=html(f"<main><h1>{subject}</h1>{f'Much can be said of {subject}. ' * 80}</main>", subject))


def test_an_error_page_in_any_language_with_parts_that_vary(site, other, audit):
    for host in (site, other):
        host.otherwise = lambda seen: shop("Hups", f"Sivua {seen.path} ei ole. {uuid.uuid4()} {anchors('deeper/x')}")
        host["/real"] = shop("Ruusut", "Ruusut tarvitsevat aurinkoa.")
    site.page("/", "/real", "/old/thing", other.url("/real"), other.url("/old"), body="<img src=/gone.png>")
    run = audit(show="all")
    assert {target for target, found in run.found().items() if found != ("ok", None)} == {
        "/old/thing",
        other.url("/old"),
        "/gone.png",
    }
    assert run.found("reason", "status_code")["/old/thing"] == ("soft_404", 200)
    assert not any("linkaudit-" in row["target_url"] for row in run.rows)
    assert sum("linkaudit-" in path for path in other.paths()) == 2  # the second shows which words change
    assert set(audit(soft_404="site").found()) == {"/old/thing", "/gone.png"}
    assert set(audit(soft_404="off").found()) == {"/gone.png"}


def test_unknown_paths_that_get_the_home_page(site, other, audit):
    site.page(
        "/", "/index.html", "/gone", other.url("/"), other.url("/index.php"), other.url("/gone"), other.url("/moved")
    )
    site.otherwise = site.routes["/"]
    other.otherwise = moved("/", 302)
    other["/moved"] = moved("/kept", 302)
    other.pages("/", "/kept")
    assert audit().found("reason") == {"/gone": "soft_404", other.url("/gone"): "soft_404"}


def test_a_section_with_soft_404s(site, audit):
    sections = {
        "/shop/": shop("Product not found", "Try another."),
        "/duka/": Say(body=html("<main>Hakuna kitu hapa.</main>", "Duka")),
        "/news/": shop("News", "One moment.", '<meta http-equiv="refresh" content="0; url=/">'),
        "/jobs/": moved("/error", 302),
    }
    site.otherwise = lambda seen: sections.get(seen.path[:6], Say(404))
    real = [f"{section}{name}" for section in sections for name in ("spade", "rake")]
    for path in real:
        site[path] = article(path)
    site["/error"] = shop("Page not found", anchors("/only-from-the-error-page"))
    site.page("/", *real, *(f"{section}gone" for section in sections))
    assert audit().found("reason") == {f"{section}gone": "soft_404" for section in sections}


def test_pages_that_only_resemble_an_error_page(site, audit):
    site.otherwise = lambda seen: shop("Pruning", "A short note.") if seen.path.startswith("/post/7/") else Say(404)
    site["/blog/fixing"] = shop("Fixing 404 Not Found errors", "When a page is not found, look at the log.")
    site["/blog/lost"] = shop("Page not found", "Sorry.")
    articles = [f"/blog/{name}" for name in ("ants", "bees", "cats", "dogs", "eels", "figs")]
    for path in articles:
        site[path] = article(path)
    site.page("/", "/post/7/pruning", "/post/7/old-slug", "/blog/fixing", "/blog/lost", *articles)
    assert audit(show=ALL).found() == {"/blog/lost": ("warning", "soft_404")}


def test_app_shells_login_pages_and_bot_walls_are_unverified(site, new_site, audit):
    shell, with_login, walled = new_site(), new_site(), new_site()
    shell.otherwise = Say(
        body=html('<noscript>Turn on scripts</noscript><div id="app"></div><script src="/a.js"></script>')
    )
    with_login.otherwise = lambda seen: (
        moved(f"/entrar?next={seen.path}", 302) if "entrar" not in seen.path else Say(body="<input type=password>")
    )
    walled.otherwise = Say(202, headers={"x-amzn-waf-action": "challenge"})
    walled["/gone"] = Say(404, headers={"x-datadome": "protected"})
    site.page("/", shell.url("/"), shell.url("/a"), with_login.url("/a"), walled.url("/a"), walled.url("/gone"))
    assert audit().found() == {
        shell.url("/a"): ("unverified", "needs_script"),
        with_login.url("/a"): ("unverified", "login"),
        walled.url("/a"): ("unverified", "blocked"),
        walled.url("/gone"): ("broken", "http_status"),
    }


def test_an_html_response_is_a_problem_only_for_links_that_embed_it(site, audit):
    site.page("/", "/photo", "/two")
    site.page("/two", body="<script src=/photo></script>")
    site.pages("/photo")
    assert audit().pairs() == [("/two", "/photo")]


def test_a_start_page_that_is_also_served_for_every_path(site, other, audit):
    site.otherwise = shop("Docs", anchors("/docs", "/docs/index.html", "/docs/gone", other.url()))
    site["/docs"] = moved("/docs/")
    other.otherwise, other["/"] = shop("Shop", "Welcome."), moved("/shop/", 302)
    assert set(audit(site.url("/docs")).found()) == {"/docs/gone"}


def test_addresses_that_only_resemble_the_home_page_and_redirects_with_queries(site, other, audit):
    dead = ["/my-blog", "/?p=123", other.url("/gone?utm_source=x")]
    site.page("/", *dead, body="<video src=/film></video><object data=/leaflet></object>")
    site.otherwise = shop("Page not found", "Sorry.")
    other.otherwise = lambda seen: (
        Say(body="Home") if seen.path.startswith("/?") else moved("/?" + (seen.path.partition("?")[2] or "from=404"))
    )
    assert audit().found("reason") == dict.fromkeys([*dead, "/film", "/leaflet"], "soft_404")


def test_a_language_home_is_dead_only_where_it_says_so(site, new_site, audit):
    sending, homely = new_site(), new_site()
    site.page("/", "/de/", "/fr/", sending.url("/fr/"), sending.url("/de/"), homely.url("/fr/"))
    site.pages("/de/")
    sending.pages("/de/")
    site.otherwise = sending["/oops"] = shop("Page not found", "Sorry.")
    sending.otherwise, homely.otherwise = moved("/oops", 302), shop("Shop", "Welcome.")
    assert audit().found("reason") == dict.fromkeys(["/fr/", sending.url("/fr/")], "soft_404")


def test_feeds_and_manifests_that_get_the_error_page(site, audit):
    feeds = "".join(f'<link rel=alternate type=application/rss+xml href="/{name}">' for name in ("rss", "odd", "gone"))
    site.page("/", head=feeds + "<link rel=manifest href=/site.webmanifest>")
    site["/rss"] = Say(body="<rss></rss>", type="application/rss+xml")
    site["/odd"] = Say(body="<rss><channel><title>News</title></channel></rss>")
    site.otherwise = shop("Hups", "Sivua ei ole.")
    assert audit().found("reason") == dict.fromkeys(["/gone", "/site.webmanifest"], "soft_404")
    assert site.methods("/rss") == ["HEAD"]


def test_a_host_that_returns_the_same_ordinary_page_for_every_path(site, new_site, audit):
    pages = {
        "<div id=app>Wird geladen …</div><script src=/a.js></script>": "needs_script",
        "<div id=splash><img src=/logo.png></div><script src=/a.js></script>": "needs_script",
        "<h1>Making sure you're not a bot!</h1>": "blocked",
        f"<h1>Anmeldung</h1>{'Der Helpdesk hilft gern. ' * 20}<input type=password>": "login",
        "<div id=app><h1>Page not found</h1></div><script src=/a.js></script>": "soft_404",
    }
    hosts = {new_site(): body for body in pages}
    for host, body in hosts.items():
        host.otherwise = Say(body=html(body))
    by_email, passing_on = new_site(), new_site()
    by_email.otherwise, by_email["/auth"] = moved("/auth", 302), shop("Sign in", "<input type=email>")
    passing_on.otherwise = lambda seen: shop(
        "Moved", "", f'<meta http-equiv=refresh content="0;{site.url(seen.path)}">'
    )
    site.pages("/a")
    site.page("/", *(host.url("/a") for host in (*hosts, by_email, passing_on)))
    expected = {host.url("/a"): pages[body] for host, body in hosts.items()}
    assert audit().found("reason") == expected | {by_email.url("/a"): "login"}


def test_real_redirects_to_the_same_page_as_unknown_paths(site, other, audit):
    site.otherwise, other.otherwise = moved("/", 302), moved("/docs/latest/", 302)
    own = {"/contact": moved("/#contact", 302), "/lang/de": moved("/", 302, Set_Cookie="a=b"), "/welcome": moved("/")}
    site.routes.update(own)
    other.pages("/docs/latest/")
    site.page("/", *own, "/gone", other.url("/docs/"), body="<p id=contact>")
    assert set(audit().found()) == {"/gone"}


def test_sections_with_less_obvious_soft_404s(site, audit):
    filler = "Our shop is open on weekdays. " * 20
    sections = {
        "/shop/": shop("Shop", f"<h2>Page not found</h2>{filler}"),
        "/haus/": shop("Die angeforderte Seite wurde nicht gefunden", filler),
        "/jobs/": moved("/", 302),
        "/lang/": moved("/", 302),
        "/apps/": moved("/oops?aspxerrorpath=/apps/gone", 302),
    }
    site.otherwise = lambda seen: sections.get(seen.path[:6], Say(404))
    site["/jobs/cook"], site["/oops?aspxerrorpath=/apps/gone"] = article("cooks"), shop("Oops", filler)
    site.page("/", "/jobs/cook", *(f"{section}gone" for section in sections))
    assert set(audit().found()) == {"/shop/gone", "/haus/gone", "/jobs/gone", "/apps/gone"}


def test_a_soft_404_site_with_a_second_error_page_and_an_article_on_404(site, audit):
    site.otherwise = lambda seen: shop("Seite nicht gefunden" if seen.path[:4] == "/de/" else "404 Not Found", "Sorry.")
    site["/status/404"] = shop("404 Not Found", "A server sends this status when it has nothing at an address.")
    site.page("/", "/de/weg", "/old/gone", "/status/404")
    assert set(audit().found()) == {"/de/weg", "/old/gone"}
    assert [path.partition("linkaudit-")[0] for path in site.paths() if "linkaudit-" in path] == ["/", "/de/"]


def test_responses_to_requests_for_embedded_files(site, audit):
    site["/photo"] = lambda seen: shop("Viewer", "") if "html" in seen.headers["accept"] else Say(type="image/gif")
    site["/lost"], site["/writer"] = Say(body="<center>No image</center>"), Say(body='write("<html></html>");')
    site.page("/", body="<img src=/photo><img src=/lost><script src=/writer></script>")
    assert set(audit().found()) == {"/lost"}


def test_errors_in_plain_text_and_redirects_to_a_listing(site, audit):
    sections = {"/text/": Say(body="Not found", type="text/plain"), "/blog/": moved("/blog/", 302)}
    site.otherwise = lambda seen: sections.get(seen.path[:6], moved("/q/7/", 302) if "/q/7/" in seen.path else Say(404))
    site["/text/notes"] = Say(body="Oil the hinges.", type="text/plain")
    site.page("/blog/", "/lost")
    site.pages("/q/7/")
    site.page("/", "/text/notes", "/text/gone", "/blog/gone", "/blog/index.html", "/q/7/old-slug")
    assert audit().pairs() == [("/", "/blog/gone"), ("/", "/text/gone"), ("/blog/", "/lost")]


def test_a_host_that_makes_a_page_for_any_name(site, other, audit):
    other.otherwise = lambda seen: shop(seen.path.strip("/") or "Avatars", "Download this picture.")
    site.page("/", other.url("/ann"))
    assert audit().found() == {other.url("/ann"): ("unverified", "soft_404")}


def test_another_address_of_a_home_page_that_every_path_gets(site, audit):
    home = Say(body=html("<h1>My tasks</h1><p>Three are due.</p>" + anchors("/board", "/board/late", "/gone"), "Tasks"))
    site["/"] = site.otherwise = home
    site.page("/board/late")
    assert audit().found("verdict") == {"/board": "unverified", "/gone": "broken"}


@pytest.mark.parametrize("name", ["story-1", "story-7"])
def test_a_numbered_name_on_another_host_is_probed(site, other, audit, name):
    error = Say(body=html("<h1>Page not found</h1>", "Page not found"))
    other.otherwise = lambda seen: error if seen.path.startswith("/news/") else Say(404)
    padding = f"<!--{' ' * 20_000}-->"  # so that it is read only if a probe gets a page
    other[f"/news/{name}"] = Say(body=html(f"<h1>Page not found</h1>{padding}", "Page not found"))
    site.page("/", other.url(f"/news/{name}"))
    assert audit().found() == {other.url(f"/news/{name}"): ("broken", "soft_404")}
