"""Several audits in one database."""

import json
import sqlite3

from support.web import Say, anchors, html, moved, urlset

DB = "site.db"


def sql(audit, statement):
    with sqlite3.connect(audit.folder / DB) as connection:
        return connection.execute(statement).fetchall()


def diff(audit, site):
    run = audit.command("diff", DB)
    sections = (section.splitlines() for section in run.out.split("\n\n")[1:])
    found = {
        lines[0].split("  ")[0]: [line.split()[0].removeprefix(site.origin) for line in lines[1:]] for lines in sections
    }
    return run, {heading: targets for heading, targets in found.items() if targets}


def test_report_writes_the_same_rows_again_without_crawling(site, audit):
    site.page("/", "/Gone", "/gone", "/#none")
    site.pages("/gone")
    first = audit(db=DB)
    site.seen.clear()
    audit.report.unlink()
    again = audit.command("report", DB, "--json-out", audit.report, "--html-out", "report.html")
    assert (again.status, again.rows, site.seen) == (1, first.rows, [])
    assert len(audit.command("report", DB, "--json-out", audit.report, "--show", "all").rows) == 4


def test_report_of_an_unfinished_audit(site, audit):
    site.page("/", "/gone", "/hangs")
    site["/hangs"] = Say(quirk="silence")
    audit(db=DB, max_time=2)
    audit.report.unlink()
    run = audit.command("report", DB, "--json-out", audit.report)
    assert (run.status, run.pairs(), "unfinished" in run.err) == (3, [("/", "/gone")], True)


def test_diff(site, other, audit):
    site.page("/", "/stays", "/restored", "/unlinked", "/a#added", "/slow", other.url("/outside"), "/part")
    site.pages("/a")
    site.page("/part", "/hidden")
    audit(db=DB)
    sql(audit, "UPDATE history SET first_seen = 1700049600")
    site.page("/", "/stays", "/restored", "/a#added", "/slow", other.url("/outside"), "/part", "/fresh")
    site.pages("/restored")
    site.page("/a", body="<p id=added>")
    site["/slow"] = Say(401)
    assert "1 newly broken · 3 fixed" in audit(db=DB, skip_external=True, exclude="/part").out
    run, sections = diff(audit, site)
    assert sections["New"] == ["/fresh"]
    assert sections["Fixed"] == ["/a#added", "/restored", "/unlinked"]
    assert sections["Still broken"] == ["/stays"]
    assert set(sections["Not checked again"]) == {"/hidden", "/slow", other.url("/outside")}
    assert (run.status, run.out.count("first seen 2023-11-1")) == (1, 7)
    audit(db=DB)
    assert set(diff(audit, site)[1]["Still broken"]) == {"/stays", "/fresh", "/hidden", other.url("/outside")}


def test_a_week_of_failing_makes_an_external_link_broken(site, other, audit):
    site.page("/", other.url("/down"), other.url("/up-once"), other.url("/locked"))
    other["/down"], other["/up-once"], other["/locked"] = Say(503), Say(500), Say(403)

    def days_pass(days):
        sql(audit, f"UPDATE history SET failing_since = failing_since - {days} * 86400")

    audit(db=DB)
    days_pass(4)
    other["/up-once"] = Say()
    assert set(audit(db=DB).found("verdict").values()) == {"unverified"}
    days_pass(3)
    other["/up-once"] = Say(500)
    run = audit(db=DB)
    assert [row["target_url"] for row in run.rows if row["verdict"] == "broken"] == [other.url("/down")]
    assert "in every audit since" in run.rows[0]["error"]


def test_recheck_requests_only_the_problems_and_their_pages(site, audit):
    site.page("/", "/a", "/b", "/fine")
    site.page("/a", "/typo", "/stays")
    site.page("/b", "/via")
    site.pages("/fine")
    site["/via"] = moved("/restored", 302)
    audit(db=DB, exclude="/never")
    site.page("/a", "/fine", "/stays", "/another-typo", "/never")
    site.pages("/restored")
    site.seen.clear()
    run = audit.command("recheck", DB, "--json-out", audit.report)
    assert (run.status, run.pairs()) == (1, [("/a", "/another-typo"), ("/a", "/stays")])
    assert set(site.paths()) == {"/robots.txt", "/a", "/b", "/typo", "/stays", "/via", "/restored", "/another-typo"}
    assert diff(audit, site)[1]["Fixed"] == ["/typo", "/via"]


def test_old_audits_are_pruned(site, other, audit):
    site.page("/", "/gone")
    other.page("/")
    audit(other.url(), db=DB)
    for _ in range(4):
        audit(db=DB, keep=2)
    assert sql(audit, "SELECT id FROM audits") == sql(audit, "SELECT DISTINCT audit FROM urls") == [(1,), (4,), (5,)]
    assert sql(audit, "SELECT first_seen < started FROM history JOIN audits ON id = audit") == [(1,), (1,)]


def test_unchanged_pages_are_confirmed_and_their_targets_still_checked(site, audit):
    confirmed = []

    def versioned(body, validator, condition, value, type="text/html"):
        def answer(seen):
            if seen.headers.get(condition) != value:
                return Say(body=body, type=type, headers={validator: value})
            confirmed.append(seen.path)
            return Say(304, type=None)

        return answer

    home = html(anchors("/a#x", "/a#gone", "/b", "/soon-gone"), head="<link rel=stylesheet href=/s.css>")
    site["/"] = versioned(home, "ETag", "if-none-match", '"1"')
    site["/a"] = versioned(html("<p id=x>"), "Last-Modified", "if-modified-since", "Mon, 01 Jan 2024 00:00:00 GMT")
    site["/b"] = versioned(html(), "ETag", "if-none-match", '"1"')
    site["/s.css"] = versioned("a{b:url(gone.png)}", "ETag", "if-none-match", '"1"', "text/css")
    site.pages("/soon-gone")
    audit(db=DB)
    site["/b"] = versioned(html(anchors("/new")), "ETag", "if-none-match", '"2"')
    del site.routes["/soon-gone"]
    fresh = audit(show="all").rows
    for _ in range(2):
        assert audit(db=DB, show="all").rows == fresh
    assert sorted(confirmed) == ["/", "/", "/a", "/a", "/b", "/s.css", "/s.css"]


def test_cache_external_reuses_only_recent_successful_responses(site, other, audit):
    site.page("/", other.url("/good"), other.url("/page#x"), other.url("/gone"), other.url("/via"))
    other.pages("/good")
    other.page("/page", body="<p id=x>")
    other["/via"] = moved("/gone", 302)
    first = audit(db=DB, show="all")
    other.seen.clear()
    assert audit(db=DB, show="all", cache_external="1d").rows == first.rows
    assert {path for path in other.paths() if "linkaudit" not in path and "." not in path} == {"/gone", "/via"}
    sql(audit, "UPDATE urls SET answered = answered - 90000")
    audit(db=DB, cache_external="1d")
    assert "/good" in other.paths()


def test_the_sitemap_is_compared_with_the_links(site, audit):
    site.file("/sitemap.xml", "text/xml", urlset(*map(site.url, ("/", "/a", "/orphan", "/moved", "/away"))))
    site.page("/", "/a#x", "/unlisted", "/private", "/a?page=2")
    site.page("/a", body="<p id=x>")
    site.page("/orphan", "/orphan")
    site.pages("/unlisted", "/a?page=2")
    site.page("/private", head="<meta name=robots content=noindex>")
    site["/moved"], site["/away"] = moved("/a"), moved("/a", 302)
    run = audit(sitemap=site.url("/sitemap.xml"), show="all", summary_out="summary.json")
    warnings = {run.short(row["target_url"]): row["reason"] for row in run.rows if row["verdict"] != "ok"}
    assert warnings == {
        "/orphan": "orphan",
        "/unlisted": "not_in_sitemap",
        "/moved": "permanent_redirect",
        "/away": "temporary_redirect",
    }
    assert len(set(run.pairs())) == len(run.rows)
    assert json.loads((audit.folder / "summary.json").read_text())["targets"]["warning"] == 4
    assert "orphan" not in audit(sitemap=site.url("/sitemap.xml"), max_pages=1, show="warning").found("reason").values()


def test_links_on_a_page_that_is_down_are_not_reported_as_fixed(site, audit):
    site.page("/", "/a", "/deleted")
    site.page("/a", "/b", "/dead1")
    site.page("/b", "/dead2")
    site.page("/deleted", "/dead3")
    audit(db=DB)
    site["/a"], site["/deleted"] = Say(503), Say(404)
    audit(db=DB)
    sections = diff(audit, site)[1]
    assert (sections["Fixed"], sections["Not checked again"]) == (["/dead3"], ["/dead1"])
    assert "/dead2" in sections["Still broken"]


def test_the_history_of_an_audit_with_max_depth_does_not_grow(site, audit):
    site.page("/", "/removed", "/archive")
    site.page("/removed", "/dead")
    site.page("/archive", "/deep", head="<link rel=stylesheet href=/1.css>")
    site.page("/deep")
    site.file("/1.css", "text/css", "a{b:url(dead.png)}")
    audit(db=DB, max_depth=1)
    site["/removed"] = Say(404)
    site.page("/", "/archive")
    site.page("/archive", "/deep")
    audit(db=DB, max_depth=1)
    sections = diff(audit, site)[1]
    assert (sections["Fixed"], sections["Not checked again"]) == (["/dead"], ["/dead.png"])
    sql(audit, f"UPDATE history SET recent = 'x{'?' * 13}' WHERE change = 'unchecked'")
    audit(db=DB, max_depth=1)
    assert sql(audit, "SELECT * FROM history WHERE audit = 3") == []


def test_a_dead_footer_link_keeps_no_page_that_has_left_max_depth(site, audit):
    for night in "ab":
        posts = [f"/{night}{number}" for number in range(5)]
        for path in posts:
            site.page(path, "/imprint")
        site.page("/", *posts)
        site.seen.clear()
        audit(db=DB, max_depth=1)
    assert ("/a0" in site.paths(), diff(audit, site)[1]) == (False, {"Still broken": ["/imprint"]})


def test_a_recheck_of_a_site_that_is_down_changes_nothing(site, audit):
    site.page("/", "/a")
    site.page("/a", "/gone")
    before = audit(db=DB).rows
    site.routes, site.otherwise = {}, Say(503)
    run = audit.command("recheck", DB, "--json-out", audit.report)
    assert (run.status, run.rows, sql(audit, "SELECT id FROM audits")) == (3, before, [(1,)])


def test_two_failures_a_month_apart_and_links_that_were_not_requested_stay_unverified(site, other, new_site, audit):
    silent = new_site()
    silent.otherwise, other["/down"] = Say(quirk="silence"), Say(503)
    site.page("/", other.url("/down"), *(silent.url(f"/{number}") for number in range(30)))

    def broken_after_a_month():
        sql(audit, "UPDATE history SET failing_since = failing_since - 30 * 86400")
        return {row["target_url"] for row in audit(db=DB, timeout=0.3).rows if row["verdict"] == "broken"}

    audit(db=DB, timeout=0.3)
    assert broken_after_a_month() == set()
    silent.seen.clear()
    broken = broken_after_a_month()
    assert other.url("/down") in broken
    assert broken - {other.url("/down")} <= set(map(silent.url, silent.paths()))
    assert len(broken) < 15


def test_a_site_that_shrinks_to_a_maintenance_page(site, audit):
    paths = [f"/p{number}" for number in range(10)]
    site.page("/", *paths)
    for path in paths:
        site.page(path, f"{path}-gone")
    before = audit(db=DB).rows
    site.routes, site.otherwise = {}, Say(body=html("Palaamme pian.", "Huolto"))
    for _ in range(2):
        run = audit.command(site.url(), "--db", DB, "--json-out", audit.report)
        assert (run.status, run.rows, "only 1 of the last audit's 11 pages" in run.err) == (3, before, True)
    assert "Fixed" not in diff(audit, site)[1]
    assert "10 fixed" in audit(db=DB, allow_shrink=True).out
    assert audit(db=DB).status == 0


def test_an_incomplete_audit_does_not_replace_its_baseline(site, audit):
    site.page("/", "/a")
    site.page("/a", "/gone")
    before = audit().rows
    site["/a"] = Say(quirk="silence")
    run = audit.command(site.url(), "--baseline", audit.report, "--json-out", audit.report, "--max-time", 1)
    assert (run.status, run.rows, "is the baseline" in run.out) == (3, before, True)


def test_unfinished_audits_are_pruned_but_not_the_last_finished_one(site, audit):
    site.page("/")
    audit(db=DB)
    site.page("/", "/hangs")
    site["/hangs"] = Say(quirk="silence")
    for _ in range(3):
        audit(db=DB, keep=2, max_time=0.7, no_resume=True)
    assert sql(audit, "SELECT id FROM audits") == [(1,), (4,)]


def test_what_rechecks_find_fixed_is_listed_until_a_full_audit_has_listed_it(site, audit):
    site.page("/", "/a", "/b")
    site.page("/a", "/typo", "/restored", "/returns", "/shared")
    site.page("/b", "/shared")
    audit(db=DB)
    site.page("/a", "/restored", "/returns")
    site.pages("/restored", "/returns")
    audit.command("recheck", DB)
    audit.command("recheck", DB)
    site["/returns"] = Say(404)
    assert "1 newly broken · 3 fixed" in audit(db=DB).out
    assert diff(audit, site)[1]["Fixed"] == ["/restored", "/shared", "on", "/typo"]
    audit(db=DB)
    assert diff(audit, site)[1] == {"Still broken": ["/returns", "/shared"]}
