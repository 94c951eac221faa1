"""Databases that released versions wrote.

format-1.db was made by version 1.0.0 and format-2.db by 1.1.0, and each was then vacuumed. Each has two audits of
http://site.test/, which has a link of nearly every kind. The .jsonl beside it is that version's report of the second
audit, with all rows. format-2-folder.db is 1.1.0's audit of an MkDocs project, with each kind of fragment in a file.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.running import ROOT

FIXTURES = ROOT / "tests/support/fixtures"
FIELDS = ("source_url", "target_url", "status_code", "verdict", "reason", "href", "line", "final_url", "suggestion")


@pytest.fixture(params=["format-1.db", "format-2.db"])
def old(audit, request):
    return shutil.copy(FIXTURES / request.param, audit.folder / request.param)


def fields(rows):
    return [[row[name] for name in FIELDS] for row in rows]


def test_reading_gives_the_same_report_and_leaves_the_file_as_it_is(old, audit):
    run = audit.command("report", old, "--show", "all", "--json-out", audit.report, "--pages-out", "pages")
    assert fields(run.rows) == fields(map(json.loads, (FIXTURES / f"{old.stem}.jsonl").read_text().splitlines()))
    assert (audit.folder / "pages/guide.md").exists()
    assert "Fixed  1 target\n  http://site.test/was-gone" in audit.command("diff", old).out
    assert old.read_bytes() == (FIXTURES / old.name).read_bytes()


def test_the_fragments_of_a_folder_keep_their_verdicts_without_its_files(audit):
    old = shutil.copy(FIXTURES / "format-2-folder.db", audit.folder)
    run = audit.command("report", old, "--show", "all", "--json-out", audit.report)
    assert fields(run.rows) == fields(map(json.loads, (FIXTURES / "format-2-folder.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("unfinished", [False, True])
def test_an_audit_continues_from_an_older_database(old, site, audit, unfinished):
    if unfinished:
        with closing(sqlite3.connect(old)) as connection, connection:
            connection.execute("UPDATE audits SET finished = NULL, summary = NULL WHERE id = 2")
            connection.execute("UPDATE urls SET state = 'pending' WHERE audit = 2 AND url LIKE '%/gone.png'")
    site.page("/", "/Guide", "/guide", body="<img src=/gone.png>")
    site.pages("/guide")
    site.file("/gone.png")
    env = {"STUB_NAMES": {"site.test": ["93.184.216.34"]}, "STUB_ROUTES": {"93.184.216.34:80": site.port}}
    run = audit("http://site.test/", db=old, exclude=r"\.zip$", resume=True, allow_shrink=True, env=env)
    assert ("Resuming" in run.err, "http://site.test/gone.png" in run.found()) == (unfinished, False)
    changes = audit.command("diff", old).out
    assert changes.index("/gone.png") < changes.index("Still broken") < changes.index("/Guide")
