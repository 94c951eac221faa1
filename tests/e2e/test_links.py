"""Links lead where a browser would take them, and each becomes one row with all its fields."""

from support.web import Say, anchors, html, moved

from linkaudit.core.rows import ROW_FIELDS


def test_a_row_says_where_to_fix(site, audit):
    site["/"] = Say(body='<p>\n<a href=" gone#x "> Our\n  <b>prices</b></a>\n<img src="/gone">')
    run = audit()
    assert run.status == 1
    assert list(run.rows[0]) == list(ROW_FIELDS)
    assert list(run.rows[0].values()) == [
        *(site.url(), site.url("/gone"), 404, "404 Not Found", "broken", "http_status"),
        *(" gone#x ", "Our prices", "a", 2, 2, None, None, None, None, False),
        *(None, None, None, None),
    ]
    assert len(run.rows) == 1


def test_urls_are_sent_as_a_browser_sends_them(site, audit):
    exact = ["/a//b", "/a%2Fb", "/100%", "/p(1)[2]", "/s?b=1&a=2", "/s?a=2&b=1", "/long?" + "x" * 3000, "/;a"]
    site.page("/", *(path.replace("&", "&amp;") for path in exact), "\\back\\slash", "/My File", "/dir", "/latin")
    site.pages(*exact, "/back/slash", "/My%20File", "/base/x", "/%C3%A9?q=%E9")
    site["/dir"] = moved("/dir/")
    site.page("/dir/", "x", head='<base href="/base/">')
    site["/latin"] = Say(body='<meta charset="windows-1252"><a href="é?q=é">é</a>'.encode("cp1252"), type="text/html")
    run = audit()
    assert (run.status, run.rows) == (0, [])
    assert set(site.routes) <= set(site.paths())


def test_the_same_href_on_two_pages_can_differ(site, audit):
    site.page("/", "/a/one", "/a/two", "/b/one")
    for path in ("/a/one", "/a/two", "/b/one"):
        site.page(path, "?p=2", "near")
    site.pages("/a/one?p=2", "/b/one?p=2", "/a/near")
    assert audit().pairs() == [("/a/two", "/a/two?p=2"), ("/b/one", "/b/near")]


def test_links_that_are_not_requested(site, audit):
    site.page(
        "/", "mailto:a@example.org", "javascript:void(0)", "http://[bad", "htps://example.org", "file:///etc/passwd"
    )
    assert audit(show="all").found() == {
        "/": ("ok", None),
        "mailto:a@example.org": ("warning", "example"),
        "javascript:void(0)": ("skipped", "scheme"),
        "http://[bad": ("broken", "invalid_url"),
        "htps://example.org": ("broken", "invalid_url"),
        "file:///etc/passwd": ("warning", "local_address"),
    }


def test_stylesheets_are_read_on_the_site_only(site, other, audit):
    site.page("/", head=f'<link rel=stylesheet href="/css/a"><link rel=stylesheet href="{other.url("/x.css")}">')
    site.file("/css/a", "text/css", "@import 'b.css';")
    site.file("/css/b.css", "text/plain", "\np { background: url(../gone.png) }")
    other.file("/x.css", "text/css", "p { background: url(theirs.png) }")
    run = audit()
    assert run.pairs() == [("/css/b.css", "/gone.png")]
    assert run.rows[0]["line"] == 2
    assert other.paths() == ["/x.css"]


def test_anchors(site, other, audit):
    late = anchors("/t#here", "/t#late-gone", "/old#here", "/old#moved-gone", "/own#any")
    site.page(
        "/",
        "/t",
        "/late",
        "#self",
        "#self-gone",
        "#top",
        "/t#%C3%A9",
        "/t#/route",
        "/d.pdf#page=9",
        "/app#x",
        body="<p id=self>",
    )
    site.page("/t", other.url("/o#gone"), other.url("/o#readme"), body="<p id=here><a name=é></a>")
    site["/late"] = Say(body=html(late), wait=0.3)
    site["/old"], site["/own"] = moved("/t", 302), moved("/t#here", 302)
    site["/app"] = Say(body=html("<div id=root></div><script>start()</script>"))
    site.file("/d.pdf", "application/pdf")
    other.page("/o", body="<p id=user-content-readme>")
    assert audit(show="broken,unverified,warning").found() == {
        "/#self-gone": ("broken", "missing_fragment"),
        "/t#late-gone": ("broken", "missing_fragment"),
        "/old#moved-gone": ("broken", "missing_fragment"),
        "/app#x": ("unverified", "needs_script"),
        other.url("/o#gone"): ("warning", "missing_fragment"),
    }
    assert site.methods("/t") == ["GET"]


def test_later_links_can_add_checks_to_a_url(site, other, audit):
    """A URL first met as a resource is fetched again when it turns out to be a page, or to need anchors."""
    site.page("/", "/slow", other.url("/o"), head="<link rel=preload as=document href=/two>")
    site["/slow"] = Say(body=html(anchors("/two", other.url("/o#gone"))), wait=0.4)
    site.page("/two", "/gone")
    other.page("/o")
    assert set(audit(show="broken,warning").found()) == {"/gone", other.url("/o#gone")}
    assert site.methods("/two") == other.methods("/o") == ["HEAD", "GET"]


def test_forms_are_checked_but_never_submitted(site, audit):
    site.page(
        "/", body="<form action=/gone></form><form action=/find><input name=q></form><form action=/x method=post>"
    )
    site["/find"] = Say(400)
    assert audit().found("verdict") == {"/gone": "broken", "/find": "unverified"}
    assert {seen.method for seen in site.seen} == {"GET", "HEAD"}
    assert "/x" not in site.paths()


def test_a_form_whose_fields_name_the_page_is_unverified(site, audit):
    forms = {
        "/hidden": "<input type=hidden name=id value=3><input type=submit>",
        "/choice": "<select name=id><option>3</select>",
        "/search": "<input type=hidden name=area value=all><input name=q>",
    }
    site.page("/", body="".join(f"<form action={path}>{fields}</form>" for path, fields in forms.items()))
    assert audit().found("verdict") == {"/hidden": "unverified", "/choice": "unverified", "/search": "broken"}


def test_patterns_may_have_a_name_in_its_own_script(site, audit):
    site.page("/", "/page#größe", "/page#gone", "/café", "/gone")
    site.page("/page")
    (audit.folder / "linkaudit.toml").write_text('[[rule]]\npattern = "/café"\naccept = [404]', encoding="utf-8")
    assert set(audit(exclude="#größe").found()) == {"/page#gone", "/gone"}


def test_links_on_an_error_page_give_no_rows(site, audit):
    site.page("/", "/gone")
    site.otherwise = Say(404, html(anchors("/also-gone")))
    assert audit().pairs() == [("/", "/gone")]


def test_rows_are_sorted_with_the_broken_first(site, other, audit):
    site.page("/", "/b", "/a", other.url("/locked"))
    site.page("/a", "/z", "/y")
    site.page("/b", "/y")
    other["/locked"] = Say(401)
    run = audit()
    order = [(run.short(row["source_url"]), run.short(row["target_url"])) for row in run.rows]
    assert order == [("/a", "/y"), ("/a", "/z"), ("/b", "/y"), ("/", other.url("/locked"))]
    assert site.methods("/y") == ["GET"]


def test_an_invalid_url_that_resembles_the_site_and_a_refresh_header(site, audit):
    invalid = site.origin.replace("//", "//www.")
    site["/"] = Say(body=anchors(invalid), headers={"Refresh": "5; url=/gone"})
    assert audit(db="a.db", html_out="a.html").found("reason") == {invalid: "invalid_url", "/gone": "http_status"}


def test_fragments_that_are_meant_for_a_script(site, audit):
    site.page("/", "#0", "#tab=2", "#gone", "/api#tag/Users", body="<script>go()</script>")
    site.page("/api", body=f"{'A long header. ' * 40}<div id=redoc></div><script>go()</script>")
    expected = dict.fromkeys(["/#0", "/#tab=2", "/api#tag/Users"], "needs_script") | {"/#gone": "missing_fragment"}
    assert audit().found("reason") == expected


def test_lines_of_a_listing_that_a_script_numbers_or_selects(site, audit):
    def numbered(prefix, count):
        return "".join(f"<a id={prefix}{line}>{line}</a> a line of code\n" for line in range(1, count + 1))

    script = "<script src=/lines.js></script>"
    expected = {
        **dict.fromkeys(["/plain#line7", "/plain#lineNumber7", "/plain#L2-L9", "/sections#1-2"], "needs_script"),
        **dict.fromkeys(["/plain#7", "/plain#2019-2020", "/plain#lines", "/long#30-41"], "missing_fragment"),
        **dict.fromkeys(["/prefixed#L41", "/no-script#line7", "/no-script#2-9"], "missing_fragment"),
    }
    site.page("/", *expected, "/long#2-40", "/prefixed#L2-L9", "/prefixed#L2-9")
    site["/lines.js"] = Say(body="", headers={"Content-Type": "text/javascript"})
    site.page("/plain", body="a line of code\n" * 40 + script)
    site.page("/long", body=numbered("", 40) + script)
    site.page("/prefixed", body=numbered("L", 40) + script)
    site.page("/sections", body=numbered("", 3) + "A long section. " * 40 + script)
    site.page("/no-script", body=numbered("", 40))
    assert audit().found("reason") == expected


def test_css_that_no_browser_loads_from_here(site, audit):
    site.page("/", body="<p style='--a: url(near.png); --b: url(/far.png); behavior: url(/a.htc); mask: url(m.png)'>")
    assert set(audit().found()) == {"/far.png", "/m.png"}


def test_a_robots_file_with_old_line_ends(site, audit):
    site["/robots.txt"] = Say(body="User-agent: Bad\rDisallow: /\r\rUser-agent: *\rDisallow: /a\r", type="text/plain")
    site.page("/", "/a", "/b")
    assert set(audit().found()) == {"/b"}


def test_anchors_behind_pages_that_forward_and_in_redirects(site, audit):
    site["/script"] = Say(body="<script>location.replace('/refresh' + location.hash)</script>")
    site["/refresh"] = Say(body="<meta http-equiv=refresh content='0; url=/new'><p id=own>Moved.")
    site["/dead"] = Say(body="<script>location.href = '/gone'</script>")
    site.page("/new", body="<h2 id=usage>Usage</h2>")
    site["/right"], site["/wrong"] = moved("/script#usage", 302), moved("/new#nope", 302)
    site.page("/", "/script#usage", "/script#nope", "/refresh#own", "/dead#usage", "/right#replaced", "/wrong")
    assert audit().pairs() == [("/", "/script#nope"), ("/", "/wrong"), ("/dead", "/gone")]
