"""A named database: no result is lost, however a run ends."""

import random
import resource
import signal
import sqlite3
from contextlib import closing

import pytest
from support.programs import write_files
from support.web import Say, anchors, html, moved, wait_until

PAGES = 400


@pytest.fixture
def large(site):
    for number in range(PAGES):
        children = (f"/p{child}" for child in range(number * 3 + 1, number * 3 + 4) if child < PAGES)
        faults = [f"/gone{number}", f"/p{number // 2}#gone", f"/old{number}"] if number % 20 == 0 else []
        site[f"/p{number}"] = Say(body=html(f"Page {number}" + anchors(*children, *faults), number), wait=0.01)
        site[f"/old{number}"] = moved(f"/p{number}")
    site.page("/", "/p0")
    return site


def stop_after(audit, site, requests, how=signal.SIGKILL, *words):
    goal = len(site.seen) + requests
    process = audit.start(site.url(), "--db", "site.db", *words)
    wait_until(lambda: len(site.seen) >= goal or process.poll() is not None)
    process.send_signal(how)
    return audit.finish(process)


def query(audit, statement):
    with closing(sqlite3.connect(audit.folder / "site.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))


@pytest.mark.parametrize(("seed", "limit"), [(1, {}), (3, {"max_pages": 350})])
def test_a_full_disk_and_kills_at_random_moments_give_the_rows_of_an_uninterrupted_run(large, audit, seed, limit):
    unbroken = audit(show="all", **limit)
    needed = len(large.seen)
    large.seen.clear()
    if not limit:
        full = audit.command(large.url(), "--db", "site.db", preexec_fn=limit_file_size)
        assert (full.status, "disk is full" in full.err) == (3, True)
    generator = random.Random(seed)
    for how in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT):
        stop_after(audit, large, generator.randrange(5, 70), how, *(["--max-pages", 350] if limit else []))
    run = audit(show="all", db="site.db", **limit)
    assert "Resuming" in run.err
    assert run.rows == unbroken.rows
    assert len(large.seen) <= needed + (4 if limit else 5) * 30
    assert len(query(audit, "SELECT * FROM audits")) == 1


def test_a_finished_or_stale_audit_is_kept_and_a_new_one_begins(large, audit):
    stop_after(audit, large, 60)
    query(audit, "UPDATE audits SET touched = touched - 13 * 3600")
    assert "Resuming" in stop_after(audit, large, 60, signal.SIGKILL, "--resume").err
    query(audit, "UPDATE audits SET touched = touched - 13 * 3600")
    large.page("/")  # the two whole audits need no more
    assert "Resuming" not in audit(db="site.db").err + audit(db="site.db").err
    assert query(audit, "SELECT finished IS NOT NULL FROM audits") == [(0,), (1,), (1,)]


@pytest.mark.parametrize("ending", ["html", "md"])
def test_a_resumed_folder_audit_sees_the_edits(other, audit, ending):
    def write(**pages):
        write_files(audit.folder / "docs", {f"{name}.{ending}": text for name, text in pages.items()})

    other.pages("/done")
    other["/slow"] = Say(quirk="silence")
    home = anchors(f"added.{ending}", f"deleted.{ending}", f"edited.{ending}#a", other.url("/done"), other.url("/slow"))
    write(index=home, edited="<p id=a>" + anchors("old.png"), deleted=anchors("x.png"), unlinked=anchors("y.png"))
    first = audit.start("docs", "--db", "site.db", "--allow-private")
    wait_until(lambda: "/slow" in other.paths())
    done = "SELECT 1 FROM urls WHERE status AND (url LIKE '%.png' OR url LIKE '%/done')"
    wait_until(lambda: len(query(audit, done)) == 4)
    first.kill()
    audit.finish(first)
    write(edited="<p id=b>" + anchors("new.png"), added="Here now", new=anchors("z.png"))
    for name in ("deleted", "unlinked"):
        (audit.folder / f"docs/{name}.{ending}").unlink()
    other.pages("/slow")
    other.seen.clear()
    run = audit("docs", db="site.db", allow_private=True)
    assert ("Resuming" in run.err, "/done" in other.paths()) == (True, False)
    assert set(run.found()) == {f"/deleted.{ending}", f"/edited.{ending}#a", "/new.png", "/z.png"}
    assert run.pairs() == audit("docs", allow_private=True).pairs()


def test_changed_scope_is_refused_and_a_second_process_too(large, audit):
    large["/p1"] = Say(quirk="silence")
    first = audit.start(large.url(), "--db", "site.db")
    wait_until(lambda: len(large.seen) > 60)
    second = audit(db="site.db")
    first.kill()
    audit.finish(first)
    assert (second.status, "in use by another audit" in second.err) == (3, True)
    changed = audit(db="site.db", max_pages=1)
    assert (changed.status, "max_pages was None" in changed.err) == (2, True)
    assert audit(db="site.db", max_pages=1, no_resume=True).status == 0
    assert len(query(audit, "SELECT * FROM audits")) == 2


def test_files_that_are_not_linkaudit_databases_are_not_modified(site, audit):
    site.page("/")
    (audit.folder / "notes.txt").write_text("My notes, which are long enough to be taken for a header. " * 5)
    audit(db="newer.db")
    for name, statement in (("theirs.db", "CREATE TABLE t (a)"), ("newer.db", "PRAGMA user_version = 99")):
        connection = sqlite3.connect(audit.folder / name)
        connection.execute(statement)
        connection.close()
    for name, message in (("notes.txt", "not a linkaudit"), ("theirs.db", "not a linkaudit"), ("newer.db", "a newer")):
        before = (audit.folder / name).read_bytes()
        run = audit(db=name)
        assert (run.status, message in run.err, (audit.folder / name).read_bytes() == before) == (2, True, True)


def test_the_documented_tables(site, audit):
    site.page("/", "/a#x", "/gone")
    site.file("/a", "text/plain", "four")
    audit(db="site.db")
    answer = query(audit, "SELECT status, content_type, size, seconds > 0 FROM urls WHERE url LIKE '%/a'")
    assert answer == [(200, "text/plain", 4, 1)]
    assert query(audit, "SELECT source_url, fragment FROM links WHERE target_url LIKE '%/a'") == [(site.url(), "x")]
    assert query(audit, "SELECT target_url FROM findings") == [(site.url("/gone"),)]


@pytest.mark.parametrize("login", [{}, {"header": "X-Token: t"}], ids=["logged out", "logged in"])
def test_cookies_survive_a_resume(site, audit, login):
    site["/"] = Say(body=anchors("/slow"), headers={"Set-Cookie": "pass=s3cret"})
    site["/slow"] = Say(quirk="silence")
    assert audit(db="site.db", max_time=1, **login).status == 3
    assert (b"s3cret" in (audit.folder / "site.db").read_bytes()) == (not login)
    site["/slow"] = lambda seen: Say(200 if "pass=s3cret" in seen.headers.get("cookie", "") else 404, "A page")
    assert audit(db="site.db", **login).rows == []
    assert query(audit, "SELECT * FROM state") == []


@pytest.mark.parametrize("damage", ["pages", "values"])
def test_a_damaged_database_gets_one_line(site, audit, damage):
    site.page("/", "/gone")
    audit(db="site.db")
    if damage == "values":
        query(audit, "UPDATE documents SET links = x'0102', targets = '[1,'")
        query(audit, "UPDATE history SET sources = '['")
    else:
        data = (audit.folder / "site.db").read_bytes()
        (audit.folder / "site.db").write_bytes(data[:12288] + b"\xff" * (len(data) - 12288))
    for words in (["report", "site.db"], ["diff", "site.db"], ["recheck", "site.db"], [site.url(), "--db", "site.db"]):
        run = audit.command(*words)
        assert (run.status, "site.db is damaged" in run.err) == (3, True)
