"""The warning about requests that carried the login and may have changed something."""

import json

import pytest
from support.web import Say, moved

ACTION = "/q?id=1&x=`1`"
SENTENCE = (
    "This request carried the login and may have changed something: {}. No more like it were sent with the login."
)


@pytest.fixture
def audit_with_a_change(site, audit):
    site.page("/", ACTION, "/gone")
    site[ACTION] = moved("/", 302)
    return lambda **more: audit(header="Cookie: who=ann", markdown_out="a.md", summary_out="s.json", **more)


def test_every_summary_starts_with_it(site, audit, audit_with_a_change):
    url = site.url(ACTION)
    assert audit_with_a_change().out.splitlines()[0] == SENTENCE.format(url)
    assert (audit.folder / "a.md").read_text().startswith(f"**{SENTENCE.format(f'`` {url} ``')}**\n\n## linkaudit")
    assert json.loads((audit.folder / "s.json").read_text())["possible_changes"] == [url]


def test_quiet_prints_it_on_standard_error(site, audit_with_a_change):
    run = audit_with_a_change(quiet=True)
    assert (run.out, run.err) == ("", SENTENCE.format(site.url(ACTION)) + "\n")


def test_an_audit_with_no_results_says_it_too(site, audit, audit_with_a_change):
    pages = [f"/{name}" for name in "abcdefgh"]
    home = site.routes["/"]
    site.page("/", *pages)
    site.routes.update(dict.fromkeys(pages, Say(body="A page")))
    audit_with_a_change(db="a.db")
    site["/"] = home
    (audit.folder / "a.md").unlink()
    run = audit_with_a_change(db="a.db")
    assert (run.status, SENTENCE.format(site.url(ACTION)) in run.err) == (3, True)
    assert (audit.folder / "a.md").read_text().startswith("**This request")


def test_the_report_page_starts_with_it(site, audit, audit_with_a_change, open_report):
    audit_with_a_change(html_out="report.html")
    assert open_report().inner_text("body").startswith(SENTENCE.format(site.url(ACTION)))
    audit(html_out="report.html")
    assert open_report().locator("#possible-changes").is_hidden()
