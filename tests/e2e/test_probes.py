"""Where other hosts are probed, and which control requests confirm a soft 404 there."""

import re

import pytest
from support.web import Say, html, moved

ALL = "broken,unverified,warning"
BROKEN = ("broken", "soft_404")
MENU = "<nav><a href=/>Home</a></nav>"


def page(title, text="", script=""):
    """Too long to be downloaded unless a probe gives cause."""
    return Say(body=html(f"{MENU}<main><h1>{title}</h1>{text}</main>{script}{' ' * 20_000}", title))


def article(subject):
    return page(subject, f"Much can be said of {subject}. " * 30)


def probes(host):
    return [path for path in host.paths() if "linkaudit-" in path]


def test_an_application_that_is_served_for_any_name(site, new_site, audit):
    analytics = "<script src=//stats.invalid/a.js></script><script>stats(location.protocol)</script>"
    applications = [
        page("Notes", "<textarea></textarea>Saved as you type.", "<script src=/pad.js></script>"),
        page("Notes", "<form><textarea></textarea><button>Save</button></form>"),
        page("Board", "<canvas></canvas>Draw together.", "<script>start()</script>"),
        page("Pad", "<div id=pad></div>Saved as you type.", "<script src=/pad.js></script>"),
        Say(body=html("<h1>Meet</h1><button>Join the room</button><script src=/room.js></script>", "Meet")),
        Say(body=html("<h1>Timer</h1><p id=t></p><script>show(location.pathname)</script>", "Timer")),
    ]
    errors = [
        Say(body=html(f"<h1>Hups</h1>Hylly on tyhjä.{analytics}", "Hups")),
        page("Hups", "Hylly on tyhjä.", "<script src=/menu.js></script>"),
        page("Page not found", "<textarea></textarea>Tell us.", "<script src=/menu.js></script>"),
    ]
    links = []
    for response in applications + errors:
        host = new_site()
        host.otherwise, host["/"] = response, article("Home")
        links.append(host.url("/minutes"))
    site.page("/", *links)
    found = audit(show=ALL, exclude="stats.invalid").found("verdict")
    assert [found[link] for link in links] == ["unverified"] * len(applications) + ["broken"] * len(errors)


def test_a_script_whose_query_names_the_page(site, other, audit):
    records = {"1": article("Saws"), "2": article("Planes"), "saws": article("Saws")}
    scripts = {
        "/view.php": page("Article not found"),
        "/tuote.php": page("Kauppa", "Hylly on tyhjä."),
        "/sent.php": moved("/error", 302),
        "/first.php": records["1"],  # for an unknown id
        "/alone.php": page("No such page"),
    }

    def respond(seen):
        path, _, query = seen.path.partition("?")
        if path == "/static.html":
            return page("Opening hours", "Nine to five. " * 10 + "Call if you can't find us.")
        if "&q=" in query:
            return page("Nothing found")
        value = re.search(r"(?:id|title)=([\w-]+)", query)
        return records.get(value and value[1], scripts[path]) if path in scripts else Say(404)

    other.otherwise, other["/error"] = respond, page("Page not found")
    dead = ["/view.php?id=7", "/view.php?do=show&title=gone&utm_source=a", "/tuote.php?id=7", "/sent.php?id=7"]
    dead += ["/alone.php?id=7"]
    live = [f"{script}?id={number}" for script in [*list(scripts)[:4], "/static.html"] for number in (1, 2)]
    live += ["/alone.php?id=1&q=saws"]
    site.page("/", *map(other.url, [*dead, *live, "/view.php?do=show&title=saws", "/static.html?lang=de"]))
    assert audit(show=ALL).found() == dict.fromkeys(map(other.url, dead), BROKEN)
    assert not any("lang=" in path for path in probes(other))


def test_a_short_page_that_may_be_a_scripts_default(site, other, audit):
    other.otherwise = lambda seen: page("Welcome", "Hello.") if "?" in seen.path else Say(404)
    other["/a.php?page=news"] = other["/b.php?id=2"] = article("News")
    site.page("/", *map(other.url, ("/a.php?page=home", "/a.php?page=news", "/b.php?id=1", "/b.php?id=2")))
    assert set(audit(show=ALL).found().values()) == {("warning", "soft_404")}


def test_a_probe_has_the_login_only_if_its_link_had_it_and_got_a_page(site, audit):
    def respond(seen):
        if seen.path.startswith(("/go?", "/old/")):
            return moved("/", 302)
        if "cookie" not in seen.headers:
            return Say(403) if seen.path.startswith("/view") else page("Done")
        return page("Hups", "Tyhjä.") if seen.path.startswith("/view") else Say(404)

    site.otherwise, site["/view.php?id=2"] = respond, article("Saws")
    site.page("/", "/view.php?id=2", "/view.php?id=7", "/go?id=7", "/old/page", "/tool?action=frob&id=7")
    assert audit(header="Cookie: session=abc").found() == {"/view.php?id=7": BROKEN}
    made_up = [seen for seen in site.seen if re.search(r"=(\d{10}|[01])$|/old/linkaudit", seen.path)]
    assert {(seen.path[:4], "cookie" in seen.headers) for seen in made_up} == {
        ("/vie", True),
        *((start, False) for start in ("/old", "/too")),
    }


def test_a_record_that_is_hidden_from_a_request_without_the_login(site, audit):
    site.otherwise = lambda seen: page("Thread not found") if seen.path.startswith("/show") else Say(404)
    site.page("/", "/show?action=latest&id=8")
    assert audit(header="Cookie: session=abc").found() == {}
    assert audit().found() == {"/show?action=latest&id=8": BROKEN}


def test_a_lone_link_into_a_deep_section(site, new_site, audit):
    error, recipe = page("Kauppa", "Hylly on tyhjä."), page("Sunday breakfast", "Flour, eggs and milk.")
    listed, routed, sent, ignoring, redirecting, referring = hosts = [new_site() for _ in range(6)]
    responses = (error, error, moved("/", 302), recipe, recipe, moved("/", 302, Set_Cookie="a=b"))
    for host, response in zip(hosts, responses, strict=True):
        folder = "/shop/[^/]+/" if host is routed else "/shop/tools/"
        host.otherwise = lambda seen, folder=folder, say=response: (
            say if re.match(f"{folder}.", seen.path) else Say(404)
        )
        host["/"] = article("Home")
    listed["/shop/tools/"] = sent["/shop/tools/"] = referring["/shop/tools/"] = article("Tools")
    ignoring["/shop/tools/"], redirecting["/shop/tools/"] = recipe, moved("/", 302)
    site.page("/", *(host.url("/shop/tools/old") for host in hosts))
    assert audit().found() == {host.url("/shop/tools/old"): BROKEN for host in (listed, routed, sent)}


def test_a_page_that_ignores_several_parts_of_its_path(site, new_site, audit):
    finder, shop = new_site(), new_site()
    for host in (finder, shop):
        host.otherwise = lambda seen: page("Haku", "Kirjoita nimi.") if seen.path.startswith("/find/") else Say(404)
    shop["/find/"] = article("Tools")
    site.page("/", finder.url("/find/branch/main"), shop.url("/find/branch/main"))
    assert audit().found() == {shop.url("/find/branch/main"): BROKEN}


@pytest.mark.parametrize("order", [1, -1])
def test_every_section_of_a_much_linked_host_is_probed(site, other, audit, order):
    live = [f"/docs/part{number}/page" for number in range(100)]
    dead = ["/shop/tools/gone", *(f"/wiki/{name}/gone" for name in "abcdefghijklmnopqrstuvwxyz"), "/zoo/a/gone"]
    other.routes |= {path: article(path) for path in live}
    other.otherwise = lambda seen: page("Not found") if re.match(r"/(shop|wiki|zoo)/\w+/.", seen.path) else Say(404)
    site.page("/", *map(other.url, [*live[:50], *dead, *live[50:]][::order]))
    assert audit().found() == dict.fromkeys(map(other.url, dead), BROKEN)
    assert sum(path.startswith("/docs/") for path in probes(other)) <= 35


def test_a_host_gets_few_probes_however_many_folders_are_linked(site, other, audit):
    paths = [f"/user{number}/project" for number in range(100)] + ["/zoe/project"]
    other.routes |= {path: article(path) for path in paths}
    other.routes |= {"/zoe/project": moved("/", 302), "/": article("Home"), "/zoe/": article("Ann")}
    other.otherwise = lambda seen: moved("/", 302) if seen.path.startswith("/zoe/") else Say(404)
    site.page("/", *map(other.url, paths))
    assert audit().found() == {other.url("/zoe/project"): BROKEN}
    assert 25 <= len(probes(other)) <= 37


@pytest.mark.parametrize(("folder", "other", "verdict"), [("log", "tree", "unverified"), ("fi", "sv", "broken")])
def test_a_view_that_takes_any_name_as_a_filter(site, audit, folder, other, verdict):
    def view(seen):
        if not seen.path.startswith(f"/{folder}/"):
            return Say(404)
        return page("Loki", f"Tyhjä. <a href={seen.path.replace(folder, other, 1)}>Muu</a>")

    site.page("/", f"/{folder}/main", f"/{folder}/old", "/a", "/b", "/c")
    for path in (f"/{folder}/main", "/a", "/b", "/c"):
        site[path] = article(path)
    site.otherwise = view
    assert audit(show=ALL).found()[f"/{folder}/old"] == (verdict, "soft_404")
