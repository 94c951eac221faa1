"""The warning about requests that carried the login and may have changed something."""

import json

import pytest

URL = "https://shop.example/close?id=`1`<b>"
SENTENCE = (
    "This request carried the login and may have changed something: {}. No more like it were sent with the login."
)
EXTENSION = f"""
from linkaudit.auditing import saving

class Fill:
    def __init__(self):
        evaluate = saving.evaluate

        def with_a_change(*arguments):
            result = evaluate(*arguments)
            result.summary.possible_changes = [{URL!r}]
            return result

        saving.evaluate = with_a_change
"""


@pytest.fixture
def audit_with_a_change(site, audit):
    (audit.folder / "fill.py").write_text(EXTENSION)
    words = ["-s", 'EXTENSIONS={"fill.Fill": 0}', "-s", "LOG_LEVEL=ERROR"]
    options = {"url": site.url(), "markdown_out": "a.md", "summary_out": "s.json", "env": {"PYTHONPATH": audit.folder}}
    return lambda **more: audit.scrapy("linkcheck", *words, **options, **more)


def test_every_summary_starts_with_it(site, audit, audit_with_a_change):
    site.page("/", "/gone")
    assert audit_with_a_change().out.splitlines()[0] == SENTENCE.format(URL)
    assert (audit.folder / "a.md").read_text().startswith(f"**{SENTENCE.format(f'`` {URL} ``')}**\n\n## linkaudit")
    assert json.loads((audit.folder / "s.json").read_text())["possible_changes"] == [URL]


def test_quiet_prints_it_on_standard_error(site, audit_with_a_change):
    site.page("/")
    run = audit_with_a_change(quiet="true")
    assert (run.out, run.err) == ("", SENTENCE.format(URL) + "\n")


def test_an_audit_with_no_results_says_it_too(audit, audit_with_a_change):
    assert SENTENCE.format(URL) in audit_with_a_change().err
    assert (audit.folder / "a.md").read_text().startswith("**This request")


def test_the_report_page_starts_with_it(site, audit, audit_with_a_change, open_report):
    site.page("/")
    audit_with_a_change(html_out="report.html")
    assert open_report().inner_text("body").startswith(SENTENCE.format(URL))
    audit(html_out="report.html")
    assert open_report().locator("#possible-changes").is_hidden()
