"""The report page, in a real browser."""

import csv
import io
import json
import re
from urllib.parse import quote

from playwright.sync_api import expect
from support.firefox import firefox
from support.programs import write_files
from support.web import Say, anchors, moved, wait_until

from linkaudit.core.rows import ROW_FIELDS
from linkaudit.reports.formats.csv import as_text

HOSTILE = "&lt;/script>&lt;img src=x onerror=alert(1)>"
FORMULA = '=1+1;@SUM(A1) "Café"'
NEWS = quote("/новости")
STATUSES = (200, 201, 202, 203, 206, 401, 410)


def names(page):
    return page.locator("summary .name").all_text_contents()


def exported(page):
    with page.expect_download() as download:
        page.click("#csv")
    content = download.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_a_site_on_its_second_night(site, other, audit, open_report):
    pages = [f"/p{number}" for number in range(7)]
    prose = '<p>Start here.</p><p style="margin: 300vh 0">The form is <b>right</b> <a href="/help">here</a>, too.</p>'
    links = f'<a href="/via">{HOSTILE}</a><a href="javascript:alert(2)">run</a><a href="/P1">the first-rate page</a>'
    links += f'{prose}<a href="/help/old.html">{FORMULA}</a>'
    site.page(
        "/", *pages, other.url("/gone"), "/later", "/aside", NEWS, *(f"/s{code}" for code in STATUSES), body=links
    )
    for path in pages:
        site.page(path, body='<a href="/footer">Imprint</a>')
    for code in STATUSES:
        site[f"/s{code}"] = Say(code)
    site["/via"] = moved("/end")
    site.page(NEWS)
    ignore = f'[[ignore]]\nurl = "{site.url("/aside")}"\nreason = "<b>Back in May"'
    write_files(audit.folder, {"src/<b>.html": '\n<a href="/footer">Imprint</a>', "site.toml": ignore})
    options = {"show": "broken,unverified,skipped", "db": "site.db", "source": "src", "config": "site.toml"}
    audit(**options)
    site[NEWS] = Say(404)
    site.page("/later")
    run = audit(html_out="report.html", **options)
    page = open_report()

    expect(page.locator("h1")).to_have_text("8 broken links")
    assert "shared template" in page.locator("#first li").first.text_content()
    assert page.locator(".trend div").count() == 2
    shown = page.locator(".bars").nth(1).locator("span:nth-child(3n+1)").all_text_contents()
    assert shown == sorted(map(str, [*STATUSES, 301, 404]))
    assert (names(page)[0], page.locator("#list .badge.new").count()) == ("/новости", 1)
    for section, name, why in (
        ("new", "/новости", "404"),
        ("ignored", "/aside", "<b>Back"),
        ("fixed", "/later", "404"),
    ):
        page.check(f"[name=section][value={section}]")
        assert names(page) == [name]
        assert why in page.text_content("#list")

    page.check("[name=section][value='']")
    page.check("#open")
    text = page.text_content("#list")
    for part in ("/via (301) → /end (404)", "</script><img src=x onerror=alert(1)>", "src/<b>.html:2"):
        assert part in text
    hrefs = page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    assert all(href.startswith(("http://", "https://", "#")) for href in hrefs)
    assert {f"https://web.archive.org/web/2/{other.url('/gone')}", site.url("/p1")} <= set(hrefs)
    assert site.url("/#:~:text=the%20first%2Drate%20page") in hrefs

    def cells(row):
        return {name: "" if row[name] is None else str(as_text(row[name])) for name in ROW_FIELDS}

    rows = [{name: row[name] for name in ROW_FIELDS} for row in exported(page)]
    expected = [cells(row) for row in run.rows if row["target_url"] != site.url("/aside")]
    assert sorted(rows, key=str) == sorted(expected, key=str)

    page.keyboard.press("/")
    page.keyboard.type("imprint")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    page.select_option("#verdict", "unverified")
    expect(page.locator("#count")).to_have_text("Nothing matches.")
    for move, count, search, view in (
        (page.go_back, "7 pages, 7 rows", "imprint", "page"),
        (page.reload, "7 pages, 7 rows", "imprint", "page"),
        (page.go_back, "1 target, 7 rows", "imprint", ""),
        (page.go_back, "10 targets, 16 rows", "", ""),
    ):
        move()
        expect(page.locator("#count")).to_have_text(count)
        controls = [page.input_value(one) for one in ("#search", "[name=view]:checked", "#verdict")]
        assert controls == [search, view, ""]
    page.fill("#search", "НОВОСТИ")
    assert names(page) == ["/новости"]

    page.locator("#first").get_by_role("link", name="/help", exact=True).click()
    assert names(page) == ["/help"]
    with page.context.expect_page() as opened:
        page.get_by_text("Show it on the page").click()
    expect(opened.value.get_by_role("link", name="here", exact=True)).to_be_in_viewport()


def test_working_through_a_folder_on_a_phone(audit, open_report):
    missing = [f"../ref.html#item-{number}" for number in range(60, 0, -1)]
    lines = [f'<a href="{href}">item</a>' for href in [*missing, "../Ref.html"]]
    files = {"index.html": anchors("known.html"), "ref.html": "<p>Reference", "a/b.html.html": ""}
    write_files(audit.folder / "manual", files)
    audit.command("manual", "--json-out", "known.json")
    assert audit.command("manual", "--baseline", "known.json", "--html-out", "report.html").status == 0
    page = open_report(viewport={"width": 360, "height": 700}, color_scheme="dark", has_touch=True)
    assert (page.title(), page.text_content("h1")) == ("Link audit of manual", "No new broken links (1 known)")
    assert (names(page), page.is_visible("#first")) == ([], False)
    page.get_by_text("In the baseline").click()
    assert names(page) == ["/known.html"]

    write_files(audit.folder / "manual", {"a/b.html": "\n".join(lines), "a/b.html.html": anchors("gone.html")})
    run = audit.command("manual", "--baseline", "known.json", "--html-out", "report.html")
    page.goto(page.url.partition("#")[0])
    first = page.locator("#first li p:first-child").first.text_content()
    assert first == "new/ref.html60 anchors are missing"
    assert "/ref.html  60 anchors are missing" in run.out
    page.select_option("#page", "/a/b.html")
    assert page.text_content("#count") == "1 page, 61 rows"
    places = [f"manual/a/b.html:{line}" for line in range(1, 62)]
    assert page.locator(".position").all_text_contents() == places[:50]
    page.emulate_media(media="print")
    expect(page.locator("#printed p")).to_contain_text(places)
    page.emulate_media(media="screen")

    page.locator("#list .more button").click()
    page.locator("#list").get_by_role("button", name="Copy ../ref.html").press("Enter")
    expect(page.locator("#said")).to_have_text("Copied: ../ref.html")
    page.press("#search", "ControlOrMeta+v")
    assert page.input_value("#search") == "../ref.html"

    sizes = "all => all.filter(one => one.checkVisibility()).map(one => one.getBoundingClientRect().height)"
    assert min(page.eval_on_selector_all("a, button, label, select, summary, #search", sizes)) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 23, 26)"

    page.click("#clear")
    page.locator("#first input").first.check()
    page.reload()
    assert page.text_content("#progress") == "60 of 62 rows ticked off"
    assert page.locator("#list input").first.evaluate("box => box.indeterminate")
    page.check("#ticked")
    assert [row["href"] for row in exported(page)] == ["../Ref.html", "gone.html"]
    page.locator("#list input").first.press("Space")
    assert (names(page), page.text_content("#count")) == (["/a/b.html.html"], "1 page, 1 row")


def test_an_editor_works_through_two_nights(site, audit, open_report):
    def night():
        audit(db="site.db", html_out="report.html")

    def entry(name):
        return page.locator("#list > li", has=page.get_by_text(name, exact=True))

    singles, edit = [f"/gone{number:02}" for number in range(70)], '<link rel="edit" href="/cms/7">'
    site.page("/", "/a", "/b", "/c", "/d", "/twice", *singles)
    site.page("/a", "/twice", "/thrice", *(f"/old/{number}" for number in range(6)))
    site.page("/b", "/thrice")
    site.page("/c", "/thrice")
    site.page("/d")
    night()
    page = open_report()
    assert "/old/" in page.locator("#first li").first.text_content()

    page.check("#ticked")
    entry("/thrice").locator("summary").click()
    entry("/thrice").locator(".inside input").first.dblclick()
    expect(entry("/thrice").locator(".tally")).to_have_text("2 pages")
    entry("/gone00").locator("input").dblclick()
    assert page.text_content("#progress") == "2 of 81 rows ticked off"

    page.locator("#list .more button").click()
    entry("/gone60").locator("summary").click()
    link = entry("/gone60").get_by_text("All on this page")
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    assert names(page) == ["/"]
    page.evaluate("history.back()")
    expect(link).to_be_visible()
    assert abs(link.bounding_box()["y"] - top) < 2

    page.fill("#search", "gone60")
    page.select_option("#page", site.url("/b"))
    assert page.text_content("#count") == "1 page, 1 row"

    site.page("/c")
    site.page("/d", head=edit, body='<p>Read <em>all</em> about <a href="/twice">the fair</a> today.</p>')
    night()
    page.goto("about:blank")
    page.goto(f"{(audit.folder / 'report.html').as_uri()}#section=new&open=all")
    assert (
        page.text_content("#progress") == "2 of 81 rows ticked off; this audit still found 2 that were ticked before it"
    )
    assert "1 newly broken · 1 fixed" in page.text_content("#about")
    assert page.locator(".inside .name, .context").all_text_contents() == [
        "Title of /d",
        "Read all about the fair today.",
    ]
    assert page.locator("#list").get_by_text("Edit the page").get_attribute("href") == site.url("/cms/7")
    page.check("[name=section][value=fixed]")
    assert page.locator("#list .name").all_text_contents() == ["/thrice", "Title of /c"]

    with firefox(audit.folder / "profile") as other:
        other.call("Navigate", url=(audit.folder / "report.html").as_uri())
        assert other.texts("#list summary .name")[:2] == ["/twice", "/thrice"]
        other.click("#ticked")
        other.click("#list input", times=2)
        assert other.texts("#progress, #count") == ["3 of 81 rows ticked off", "77 targets, 78 rows"]
        other.click("#list .more button")
        other.click("#list > li:nth-child(60) summary")
        wait_until(lambda: other.texts(".inside"))
        top = other.evaluate("scrollY")
        other.click(".inside a[href^='#']")
        assert other.texts("#list summary .name") == ["/"]
        other.call("Back")
        assert (len(other.texts(".inside")), abs(other.evaluate("scrollY") - top) < 200) == (1, True)
        other.call("Refresh")
        assert other.texts("#progress") == ["3 of 81 rows ticked off"]


def test_fifty_thousand_rows_are_drawn_a_few_at_a_time(audit, open_report):
    write_files(audit.folder / "site", {"index.html": anchors(*(f"/{number}.png" for number in range(200)))})
    audit.command("site", "--html-out", "report.html")
    # An audit of so many links is slow, so the page's data is repeated instead.
    report = audit.folder / "report.html"
    start, text, end = re.split(r'(?<=id="data">)(.*?)(?=</script>)', report.read_text("utf-8"), flags=re.S)
    data = json.loads(text)
    data["sources"] = [[f"/p{number}.html", f"Title {number}", None] for number in range(6000)]
    data["rows"] = [[source, *row[1:]] for source in range(250) for row in data["rows"]]
    report.write_text(start + json.dumps(data) + end, "utf-8")
    page = open_report()
    assert (page.text_content("#count"), len(names(page))) == ("200 targets, 50,000 rows", 50)
    page.locator("#list .more button").click()
    assert len(names(page)) == 100
    page.locator("#list input").first.check()
    assert page.text_content("#progress") == "250 of 50,000 rows ticked off"
    page.fill("#page-search", "title 5999")
    assert page.locator("#page option").all_text_contents() == ["1 page found", "/p5999.html · Title 5999"]


def test_copy_gives_what_the_fix_would_write_on_each_page(audit, open_report):
    files = {"a.md": "[x](Caf%C3%A9.md#tea)", "b/c.md": "[x](../Café.md#tea) [y](../cafés.md)", "café.md": "# Tea"}
    write_files(audit.folder / "docs", files)
    patch = audit.command("docs", "--diff", "--html-out", "report.html").out
    page = open_report()
    page.goto(f"{page.url.partition('#')[0]}#open=all")
    for address in ("caf%C3%A9.md#tea", "../café.md#tea"):
        assert f"+[x]({address})" in patch
        expect(page.locator("#list").get_by_role("button", name=f"Copy {address}", exact=True)).to_have_count(1)
    expect(page.locator("#first").get_by_role("button", name="Copy")).to_have_count(1)  # only for the guess
    expect(page.locator("#first")).to_contain_text("Perhaps")


def test_the_same_link_in_different_sentences_is_not_taken_for_a_template(site, audit, open_report):
    site.page("/", *(f"/{name}" for name in "abcdef"))
    for name in "abcdef":
        site.page(
            f"/{name}", body=f"<p>Bed {name} has <a href=/fees>fees</a></p><footer><a href=/legal>Legal</a></footer>"
        )
    audit(html_out="report.html")
    entries = open_report().locator("#first li").all_text_contents()
    assert sorted(("/legal" in text, "shared template" in text) for text in entries) == [(False, False), (True, True)]
