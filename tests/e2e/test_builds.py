"""What fails a build, and the reports that builds show."""

import json

from junitparser import Failure, JUnitXml, Skipped
from support.web import Say, moved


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
