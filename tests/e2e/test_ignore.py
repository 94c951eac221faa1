"""[[ignore]], and the rules that also set a problem aside."""

import json
from datetime import date

from junitparser import JUnitXml
from support.web import anchors, html

DB = "site.db"


def sections(run):
    parts = (part.splitlines() for part in run.out.split("\n\n")[1:])
    return {lines[0].split("  ")[0]: [run.short(line.split()[0]) for line in lines[1:]] for lines in parts if lines[1:]}


def test_ignored_links_stand_apart_and_are_never_fixed(site, audit):
    site.page("/", "/gone", "/gone-too", "/нет", "/old", "/accepted", "/old#none", "/flaky", "/repaired", "/expired")
    site.page("/old", "/gone-too")
    audit(db=DB)
    site.pages("/flaky", "/repaired")
    config = audit.folder / "linkaudit.toml"
    config.write_text(f"""
        ignore = [
            {{ url = "{site.url("/gone")}", reason = "Back in May", until = {date.today()} }},
            {{ url = "/gone-too", on = "/old", reason = "An archive" }},
            {{ url = 'не.$', reason = "A <b>pattern" }},
            {{ url = "/flaky", reason = "Comes and goes" }},
            {{ url = "/expired", reason = "Not for long", until = 2020-01-01 }},
        ]
        rule = [{{ pattern = "accepted", accept = 404 }}, {{ pattern = "old", ignore_anchors = true }}]
    """)
    run = audit(
        db=DB, markdown_out="out.md", junit_out="out.xml", summary_out="out.json", env={"GITHUB_ACTIONS": "true"}
    )
    broken, ignored = run.out.split("\nIgnored  3 problems\n")
    assert (run.status, "/gone " in broken, "/gone-too " in broken, "/expired " in broken) == (1, False, True, True)
    assert f"/gone  404 Not Found (ignored: Back in May, until {date.today()})" in ignored
    assert "/нет  404 Not Found (ignored: A <b>pattern)" in ignored
    assert [line.split("::")[2].split(": ")[0] for line in run.out.splitlines() if line.startswith("::error")] == [
        site.url("/expired"),
        site.url("/gone-too"),
    ]
    assert {run.short(row["source_url"]): row["ignored"] for row in run.rows if row["href"] == "/gone-too"} == {
        "/": None,
        "/old": "An archive",
    }
    summary = json.loads((audit.folder / "out.json").read_text())
    assert summary["stale_ignores"] == {"/flaky": "matches nothing", "/expired": "expired on 2020-01-01"}
    assert (summary["targets"]["broken"], summary["ignored"], "/flaky matches nothing" in ignored) == (2, 3, True)
    assert "(ignored: `A <b>pattern`)" in (audit.folder / "out.md").read_text().partition("Ignored (3)")[2]
    (suite,) = JUnitXml.fromfile(str(audit.folder / "out.xml"))
    assert (suite.failures, suite.skipped) == (2, 3)
    assert sections(audit.command("diff", DB)) == {
        "Fixed": ["/repaired"],
        "Still broken": ["/expired", "/gone-too"],
        "Ignored": ["/нет", "/accepted", "/gone", "/old#none"],
    }

    # A link is new again when its entry ends.
    config.write_text('[[ignore]]\nurl = "/gone*"\nreason = "Both"\n[[rule]]\npattern = "accepted"\naccept = 404')
    run = audit(db=DB, fail_on="new")
    assert (run.status, "2 new broken links (1 known)." in run.out) == (1, True)
    assert sections(audit.command("diff", DB))["New"] == ["/нет", "/old#none"]


def test_fix_leaves_ignored_links_and_other_pages_alone(audit):
    (folder := audit.folder / "site").mkdir()
    page = html(anchors("About.html", "Team.html", "about.html", "team.html"))
    for name in ("index", "about", "team"):
        (folder / f"{name}.html").write_text(page.replace("<body>", f"<body>The {name} page"))
    (config := audit.folder / "linkaudit.toml").write_text('[[ignore]]\nurl = "/About.html"\nreason = "On purpose"')
    audit("site", db=DB)
    config.unlink()  # the database has the entry
    run = audit.command("report", DB, "--on", "team", "--fix")
    left = {file.stem: [name for name in ("About", "Team") if name in file.read_text()] for file in folder.iterdir()}
    assert (run.status, left) == (0, {"index": ["About", "Team"], "about": ["About", "Team"], "team": ["About"]})


def test_an_invalid_link_is_ignored_by_its_own_text_among_many_entries(site, audit):
    site.page("/", r"http:\\a b")
    entries = [r"http:\\a b", *(f"/gone-{number}" for number in range(20))]
    (audit.folder / "linkaudit.toml").write_text(
        "".join(f"[[ignore]]\nurl = '{one}'\nreason = 'r'\n" for one in entries)
    )
    assert audit().found("ignored") == {r"http:\\a b": "r"}
