from support.programs import nginx, write_files
from support.web import Say, anchors, moved


def test_what_the_link_should_be(site, audit):
    expected = {
        "/Guide#setup": site.url("/guide/#setup"),
        "/guide/#stup": site.url("/guide/#setup"),
        "/guide/#licence": None,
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
    assert audit.command("redirects", "site.db", "--format", "nginx").err == "1 rule\n"
    written = audit.command("redirects", "site.db", "--format", "nginx", "--unsafe-fixes")
    assert written.err == "3 rules\n"
    with nginx(audit.folder, root, written.out) as origin:
        assert [row["href"] for row in audit(origin).rows] == ["/deleted.html"]


def test_a_path_that_is_in_use_with_another_query_gets_no_rule(site, audit):
    site.page("/", "/item.php?id=1", "/item.php?id=9", "/item/")
    site["/item.php?id=1"] = moved("/item/")
    site.pages("/item/")
    audit(db="site.db")
    assert audit.command("redirects", "site.db", "--format", "nginx").err == "0 rules\n"


def test_a_guess_is_marked_in_rows_and_reports(site, audit):
    site.page("/", "/instalation/", "/isntallation/", "/installation/")
    site.page("/installation/")
    run = audit(markdown_out="a.md", junit_out="a.xml", db="site.db")
    assert run.found("is_guess") == {"/instalation/": True, "/isntallation/": False}
    assert {type(row["is_guess"]) for row in run.rows} == {bool}
    for text in (run.out, (audit.folder / "a.md").read_text(), (audit.folder / "a.xml").read_text()):
        assert (" perhaps " in text, " use " in text) == (True, True)


def test_earlier_audits_show_where_a_page_of_a_live_site_went(site, audit):
    site.page("/", "/cats", "/async", "/sync")
    site.pages("/async", "/sync")
    site["/cats"] = cats = Say(body="<title>Cats</title><p>They sleep for most of the day.")
    audit(db="site.db")
    site.page("/", "/cats", "/async", "/sync", "/pets/felines")
    site["/pets/felines"] = cats
    site["/cats"] = site["/async"] = Say(status=404)
    for _ in range(2):  # the second time, the last audit has no such page either
        found = audit(db="site.db").found("suggestion", "is_guess")
        assert found == {"/cats": (site.url("/pets/felines"), False), "/async": (None, False)}
    assert "/cats /pets/felines 301" in audit.command("redirects", "site.db", "--format", "netlify").out
