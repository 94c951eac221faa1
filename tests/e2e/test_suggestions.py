from support.programs import nginx, write_files
from support.web import anchors, moved


def test_what_the_link_should_be(site, audit):
    expected = {
        "/Guide#setup": site.url("/guide/#setup"),
        "/guide/#stup": site.url("/guide/#setup"),
        "/guide/#licence": site.url("/legal#licence"),
        "/guide/#nothing-like-it": None,
        "contact-us": site.url("/#contact-us"),
        "/guide/%23setup": site.url("/guide/#setup"),
        "www.example.org/page": "https://www.example.org/page",
        "/removed": None,
    }
    site.page("/", *expected, "/legal", body="<p id=contact-us>")
    site.page("/guide/", body="<p id=setup>")
    site.page("/legal", body="<p id=licence>")
    assert {row["href"]: row["suggestion"] for row in audit().rows} == expected


def test_a_similar_name_is_not_suggested_for_a_deleted_page(site, audit):
    site.page("/", "/two", body='<a href="/create-role">CREATE ROLE</a> <a href="/create-rule">CREATE RULE</a>')
    site.page("/two", "/api/code#compile", "/library/code")
    site.pages("/create-rule", "/library/code")
    assert audit().found("suggestion") == {"/create-role": None, "/api/code": None}


def test_the_rules_fix_the_links_in_a_real_nginx(audit):
    hostile = 'x";return 200 "$uri\\'
    dead = ["/About.html", "/old/caf%C3%A9%20menu.html", "/old/x%22%3Breturn%20200%20%22$uri%5C.html", "/deleted.html"]
    pages = ["about.html", "new/café menu.html", f"new/{hostile}.html"]
    working = ["/about.html", *(href.replace("/old/", "/new/") for href in dead[1:3])]
    root = write_files(audit.folder / "www", {"index.html": anchors(*dead, *working), **dict.fromkeys(pages, "A page")})
    with nginx(audit.folder, root) as origin:
        assert len(audit(origin, db="site.db").rows) == 4
    written = audit.command("redirects", "site.db", "--format", "nginx")
    assert written.err == "3 rules\n"
    with nginx(audit.folder, root, written.out) as origin:
        assert [row["href"] for row in audit(origin).rows] == ["/deleted.html"]


def test_a_path_that_is_in_use_with_another_query_gets_no_rule(site, audit):
    site.page("/", "/item.php?id=1", "/item.php?id=9", "/item/")
    site["/item.php?id=1"] = moved("/item/")
    site.pages("/item/")
    audit(db="site.db")
    assert audit.command("redirects", "site.db", "--format", "nginx").err == "0 rules\n"


def test_a_menu_that_links_to_the_right_page_does_not_hide_a_typo(site, audit):
    menu = '<nav><a href="/installation/">Getting it</a></nav>'
    site.page("/", body=f'{menu}<a href="/instalation/">set it up first</a>')
    site.page("/installation/", body=f'{menu}<a href="/maria/">Our designer</a> <a href="/mario/">Our cook</a>')
    site.page("/maria/")
    assert audit().found("suggestion") == {"/instalation/": site.url("/installation/"), "/mario/": None}


def test_a_namesake_is_not_suggested(site, audit):
    images = '<img src="/assets/logo.png"><img src="/repo/logo.png"><img src="/ann/demo/raw/branch/main/icon.png">'
    site.page(
        "/", "/clients/#instances", "/wiki/File:Gone", "/wiki/LinksTo/File:Gone", body=f"{images}<h2 id=instances>"
    )
    site.page("/clients/", body='<img src="/assets/img/icon.png">')
    site.page("/wiki/LinksTo/File:Gone", head="<meta name=robots content=noindex>")
    site.file("/assets/logo.png")
    site.file("/assets/img/icon.png")
    suggestions = audit().found("suggestion")
    assert (len(suggestions), set(suggestions.values())) == (4, {None})
