"""What fails a build, and the reports that builds show."""

import json

from junitparser import Failure, JUnitXml, Skipped
from support.programs import write_files
from support.web import Say, anchors, moved


def test_max_broken_counts_distinct_targets(site, audit):
    pages = [f"/p{number}" for number in range(17)]
    site.page("/", *pages)
    for page in pages:
        site.page(page, "/gone1", "/gone2")
    assert [audit(max_broken=limit).status for limit in (1, 2, "9.9%", "10%")] == [1, 0, 1, 0]


def test_fail_on_site(site, other, audit):
    site.page("/", other.url("/gone"), "/out")
    site["/out"] = moved(other.url("/gone"), 302)
    run = audit(fail_on="site")
    assert (run.status, len(run.rows), "2 on another site" in run.out) == (0, 2, True)
    site.page("/", "http://[typo")
    assert audit(fail_on="site").status == 1


def test_a_missing_folder_is_called_a_structural_fault(site, audit):
    site.page("/", "/gone", *(f"/docs/v1/{part}/{number}" for part in "ab" for number in range(5)))
    assert f"10 of them under {site.url('/docs/v1/')}. That suggests a structural fault" in audit(max_broken=99).out


def test_five_unrelated_dead_links_are_not_a_structural_fault(site, audit):
    site.page("/", "/gone", "/blog/draft", "/docs/old", "/img/logo.png", "/shop/item")
    run = audit(summary_out="summary.json")
    assert (len(run.rows), "structural" in run.out) == (5, False)
    assert json.loads((audit.folder / "summary.json").read_text())["structural"] is None


def test_a_baseline_from_staging_works_for_production(site, new_site, other, audit):
    staging = new_site()
    for host in (staging, site):
        host.page("/", "/old", "/#rot", other.url("/old"))
    audit(staging.url(), csv_out="baseline.csv")
    assert audit(baseline="baseline.csv").status == 0
    site.page("/", "/old", other.url("/old"), other.url("/rot"))
    run = audit(baseline="baseline.csv", junit_out="junit.xml")
    assert (run.status, len(run.rows), "1 new broken link (2 known)." in run.out) == (1, 3, True)
    assert JUnitXml.fromfile(str(audit.folder / "junit.xml")).failures == 1


def test_junit_markdown_and_the_summary(site, other, audit):
    site.page("/", other.url("/locked"), 'http://[\x01<&"]', body="<a href=/gone>`@team` <b>&lt;img src=x&gt;</b></a>")
    other["/locked"] = Say(401)
    audit(junit_out="junit.xml", markdown_out="report.md", summary_out="summary.json")
    (suite,) = JUnitXml.fromfile(str(audit.folder / "junit.xml"))
    results = {case.name: [type(result) for result in case.result] for case in suite}
    assert (suite.tests, suite.failures, suite.skipped) == (4, 2, 1)
    assert (results[site.url("/gone")], results[other.url("/locked")]) == ([Failure], [Skipped])
    assert all(result.text == result.message for case in suite for result in case.result)
    markdown = (audit.folder / "report.md").read_text()
    assert markdown.startswith("## linkaudit: 2 broken links")
    assert "`` `@team` <img src=x> ``" in markdown
    summary = json.loads((audit.folder / "summary.json").read_text())
    assert (summary["complete"], summary["exit_status"], summary["targets"]["broken"]) == (True, 1, 2)


def test_markdown_is_capped(site, audit):
    site.page("/", *(f"/{'long' * 40}{number}" for number in range(400)))
    audit(markdown_out="report.md")
    markdown = (audit.folder / "report.md").read_text()
    assert 30_000 < len(markdown) <= 60_000
    assert f"and {400 - markdown.count('404 Not Found')} more problems" in markdown


def test_the_summary_of_a_failed_audit_says_why(site, audit):
    audit(summary_out="summary.json")
    summary = json.loads((audit.folder / "summary.json").read_text())
    assert (summary["complete"], summary["exit_status"], "404" in summary["why"]) == (False, 3, True)


def test_a_baseline_of_listed_paths_works_for_another_host(site, other, audit):
    (audit.folder / "old.txt").write_text("/gone")
    for host in (site, other):
        host.page("/")
    audit(other.url(), urls="old.txt", csv_out="baseline.csv")
    assert audit(urls="old.txt", baseline="baseline.csv").status == 0


def test_a_new_link_to_a_known_target_is_new_unless_a_template_has_it(audit):
    def page(name, *targets):
        links = (f'<a href="/{target}">{target}</a><a href="/#">{name}</a>' for target in targets)
        return f'<a href="/">{name}</a>\n' + "\n".join(links) + '\n<a href="/footer">Footer</a>'

    share = '<a href="/">Next</a><a href="/share">Share</a>'
    pages = {f"p{number}.html": page(number, *["prose"] * (number < 11)) for number in range(24)}
    pages |= {f"post{number}.html": page(number) + share for number in range(10)}
    pages |= {f"blog/{number}.html": page(number, "byline") for number in range(2)}
    pages |= {"index.html": page("home", "once", "promoted") + anchors(*(f"/v1/{number}" for number in range(6)))}
    public = write_files(audit.folder / "public", pages | {"old.html": page("old", "renamed")})
    audit("public", csv_out="known.csv")
    (public / "old.html").rename(public / "moved.html")
    added = {"z.html": page("z", "once", "prose", "v1/9"), "post.html": page("new") + share}
    write_files(public, added | {"blog/new.html": page("new", "byline")})
    for name in ("blog/0.html", "blog/1.html"):
        write_files(public, {name: page(name, "byline", "promoted")})

    run = audit("public", baseline="known.csv", junit_out="junit.xml", markdown_out="report.md")
    assert (run.status, "4 new broken links (10 known)." in run.out) == (1, True)
    assert "(known, but newly linked from 1 page)\n    on public/z.html:2" in run.out
    (suite,) = JUnitXml.fromfile(str(audit.folder / "junit.xml"))
    assert {(case.classname, case.name) for case in suite if case.is_failure} == {
        *(("/z.html", target) for target in ("/once", "/prose", "/v1/9")),
        *((f"/blog/{number}.html", "/promoted") for number in range(2)),
    }
    new, known = (audit.folder / "report.md").read_text().split("<details><summary>Known (10)</summary>")
    assert new.startswith("## linkaudit: 4 new broken links")
    assert ("`/v1/9`" in new, "`public/z.html:3`" in new, "/footer" in new, "p0.html" in new) == (1, 1, 0, 0)
    assert ("`/v1/` (6 targets)" in known, known.endswith("</details>\n")) == (True, True)

    (audit.folder / "targets.csv").write_text("\n".join(["target_url", *run.found()]))
    assert audit("public", baseline="targets.csv").status == 0


def test_markdown_leads_with_what_is_new_since_the_last_audit(site, audit):
    site.page("/", "/gone")
    audit(db="site.db")
    site.page("/", "/gone", "/newly")
    audit(db="site.db", markdown_out="report.md")
    new, still = (audit.folder / "report.md").read_text().split("<details><summary>Still broken")
    assert ("/newly" in new, "/gone" in new, "/gone" in still) == (True, False, True)
