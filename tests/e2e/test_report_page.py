"""The report page, in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright
from support.programs import program, write_files
from support.web import Say, anchors, moved

HOSTILE = "&lt;/script>&lt;img src=x onerror=alert(1)>"


@pytest.fixture
def open_report(audit):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        errors = []

        def open_page(**context):
            page = browser.new_page(**context)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("dialog", lambda dialog: errors.append(dialog.message))
            page.on("console", lambda message: errors.append(message.text))
            page.on("request", lambda request: request.url.startswith("file:") or errors.append(request.url))
            page.goto((audit.folder / "report.html").as_uri())
            return page

        yield open_page
        browser.close()
    assert errors == []


@pytest.fixture
def audited(site, other, audit):
    pages = [f"/p{number}" for number in range(5)]
    links = f'<a href="/via">{HOSTILE}</a><a href="javascript:alert(2)">run</a><a href="/P1">the first-rate page</a>'
    site.page("/", *pages, other.url("/gone"), other.url("/locked"), body=links)
    for path in pages:
        site.page(path, body='<a href="/footer">Imprint</a>')
    site["/via"], other["/locked"] = moved("/end"), Say(401)
    write_files(audit.folder, {"src/<b>.html": '\n<a href="/footer">Imprint</a>'})
    for _ in range(2):
        audit(html_out="report.html", show="broken,unverified,skipped", db="site.db", source="src")


def test_what_an_editor_sees(audited, site, other, open_report):
    page = open_report()
    expect(page.locator("h1")).to_have_text("4 broken links")
    expect(page.locator("#first li").first).to_contain_text("shared template")
    expect(page.locator(".trend div")).to_have_count(2)
    for summary in page.locator("summary").all():
        summary.click()
    expect(page.locator(".inside")).to_have_count(6)
    expect(page.locator("#list")).to_contain_text("/via (301) → /end (404)")
    expect(page.locator("#list")).to_contain_text("</script><img src=x onerror=alert(1)>")
    expect(page.locator("#list")).to_contain_text("src/<b>.html:2")
    hrefs = page.eval_on_selector_all("a", "links => links.map(link => link.href)")
    assert all(href.startswith(("http://", "https://")) for href in hrefs)
    assert {f"https://web.archive.org/web/2/{other.url('/gone')}", site.url("/p1")} <= set(hrefs)
    assert site.url("/#:~:text=the%20first%2Drate%20page") in hrefs


def test_search_filters_and_views_by_keyboard(audited, other, open_report):
    page = open_report()
    page.keyboard.press("/")
    page.keyboard.type("imprint")
    expect(page.locator("#count")).to_have_text("1 target, 5 rows")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#count")).to_have_text("5 pages, 5 rows")
    for key in ["Tab"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".inside")).to_contain_text("/footer")
    page.fill("#search", "")
    page.select_option("#host", other.origin.removeprefix("http://"))
    expect(page.locator("#count")).to_have_text("1 page, 2 rows")
    page.select_option("#verdict", "unverified")
    expect(page.locator("#count")).to_have_text("1 page, 1 row")
    page.select_option("#reason", "http_status")
    expect(page.locator("#count")).to_have_text("Nothing matches.")


def test_a_phone_screen_in_dark_mode(audited, open_report):
    page = open_report(viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.locator("#first button").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 23, 26)"


def test_fifty_thousand_rows_are_drawn_a_few_at_a_time(audit, open_report):
    links = anchors(*(f"/gone{number}" for number in range(500)))
    write_files(audit.folder / "site", {f"p{number}.html": links for number in range(100)})
    audit.command("site", "--html-out", "report.html")
    page = open_report()
    expect(page.locator("#count")).to_have_text("500 targets, 50,000 rows")
    expect(page.locator("details")).to_have_count(50)
    page.get_by_text("Show more").click()
    expect(page.locator("details")).to_have_count(100)
