"""The line that says what was not checked, and hints that are safe to paste."""

import json
import shlex

from support.programs import write_files
from support.web import Say, anchors


def line(audit, *start, **options):
    run = audit(*start, summary_out="s.json", **options)
    text = json.loads((audit.folder / "s.json").read_text())["not_checked"]
    assert [one for one in run.out.splitlines() if one.startswith("Unchecked")] == [f"Unchecked {text}"] * bool(text)
    return text and text.split(" · ")


def test_every_report_has_the_same_line(site, other, audit, open_report):
    limited = [other.url(f"/{number}") for number in range(3)]
    site.page("/", *limited, "/members", "/private/a", "/logout", "tel:123", "/skip")
    site.file("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private/")
    site["/members"], other.otherwise = Say(401), Say(429, headers={"Retry-After": "0"})
    parts = line(audit, exclude="/skip", markdown_out="a.md", html_out="report.html")
    assert parts[:2] == [f"3 links on 127.0.0.1:{other.port} (rate limit)", "1 link on the site (login)"]
    whys = ("robots.txt", "may change something", "not http, such as mailto:", "excluded")
    assert set(parts[2:]) == {f"1 link ({why})" for why in whys}
    assert f"**Not checked:** {' · '.join(f'`{part}`' for part in parts)}\n" in (audit.folder / "a.md").read_text()
    assert open_report().inner_text("#not-checked") == f"Not checked: {' · '.join(parts)}"


def test_there_is_no_line_if_everything_was_checked(site, audit):
    site.page("/", "/gone")
    assert line(audit) is None


def test_pages_past_a_limit(site, audit):
    site.page("/", "/a", "/b")
    site.pages("/a", "/b")
    assert line(audit, max_depth=0) == [f"the links on 2 pages such as {site.url('/a')} (--max-depth)"]


def test_files_in_other_formats_and_anchors_that_need_a_build(audit):
    files = {"mkdocs.yml": "site_name: A", "docs/index.md": "[a](b.md#made)", "docs/b.md": '--8<-- "made.txt"'}
    others = dict.fromkeys(["a.tex", "sub/b.TEX", "c.pod", "build/d.tex", "skip/e.tex", "notes.txt"], "")
    write_files(audit.folder / "project", files | others | {".gitignore": "build/"})
    assert line(audit, "project", exclude_path="skip") == [
        "2 .tex files",
        "1 .pod file",
        "1 link (only a build can tell)",
    ]


def test_exclude_is_offered_only_for_another_site(site, other, audit):
    dead = [f"/old/{number}" for number in range(5)]
    pages = [f"/item?id={number}" for number in range(60)]
    site.page("/", *dead, *pages, *map(other.url, dead))
    site.pages(*pages)
    offers = [one.split("out: ")[1] for one in audit().out.splitlines() if "--exclude" in one]
    assert offers == [f"--exclude '^http://127\\.0\\.0\\.1:{other.port}/old/'"]


def test_a_sites_text_in_a_hint_is_quoted(audit):
    pages = {f"{name}.html": "" for name in "abc"}
    write_files(audit.folder / "site", pages | {"index.html": anchors(*(f"/$(id);/{name}" for name in pages))})
    assert f"--base-url {shlex.quote('https://YOUR-HOST/$(id);/')}\n" in audit("site").out


def test_dead_links_on_a_small_site_are_no_structural_fault(site, audit):
    site.page("/", *(f"/old/{number}" for number in range(8)))
    assert "structural" not in audit().out
    site.page("/", "/wiki/start", *(f"/wiki/{number}" for number in range(12)))
    site.pages("/wiki/start")
    assert "structural" not in audit().out
