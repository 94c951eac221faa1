"""A page of the site that could not be read makes the audit incomplete."""

import json
import resource

import pytest
from support.programs import write_files
from support.web import Say, anchors, html, moved, urlset

LIMITED = Say(429, headers={"Retry-After": "0"})
FAILURES = {
    "cut off before its end": Say(body=html("Contents"), quirk="short"),
    "too damaged to read": Say(body=b"\x1f\x8b not gzip", headers={"Content-Encoding": "gzip"}),
    "429 Too Many Requests": LIMITED,
}


@pytest.mark.parametrize("cause", FAILURES)
def test_an_index_that_fails_gives_status_3_and_the_audit_is_still_stored(site, audit, cause):
    site.page("/", "/docs", "/gone")
    site["/docs"] = moved("/docs/", 302)
    site.page("/docs/", *(f"/docs/{number}" for number in range(8)), "/docs/dead")
    site.pages(*(f"/docs/{number}" for number in range(8)))
    audit(db="site.db")
    site["/docs/"] = FAILURES[cause]
    run = audit(db="site.db", summary_out="s.json")
    summary = json.loads((audit.folder / "s.json").read_text())
    assert (run.status, run.found("verdict")) == (3, {"/gone": "broken", "/docs": "unverified"})
    assert f"1 page of the site could not be read: {site.url('/docs/')} (" in run.err
    assert (cause in run.err, "resume" in run.text, summary["complete"]) == (True, False, False)
    assert (summary["changes"], summary["pages_unread"]) == ({"still": 1, "unchecked": 1}, 1)
    assert summary["not_checked"] == f"{site.url('/docs/')} (could not be read)"
    again = audit.command("report", "site.db")
    assert (again.status, "unfinished" in again.err) == (3, False)


def test_what_is_no_page_or_is_the_sites_own_answer_does_not(site, other, audit):
    site.page("/", "/members", "/file.zip", other.url("/page"), body="<img src=/picture>")
    site["/members"] = Say(401)
    site["/file.zip"] = site["/picture"] = other["/page"] = LIMITED
    run = audit()
    assert (run.status, list(run.found("verdict").values())) == (0, ["unverified"] * 4)


def test_nor_does_a_page_that_the_options_leave_out(site, audit):
    site.page("/", "/docs/")
    site["/docs/"] = FAILURES["too damaged to read"]
    (audit.folder / "a.toml").write_text('[[ignore]]\nurl = "/docs/"\nreason = "Known"\n')
    options = ({"exclude": "/docs/"}, {"max_pages": 1}, {"max_depth": 0}, {"config": "a.toml"}, {})
    assert [audit(**one).status for one in options] == [0, 0, 0, 0, 3]


def test_a_sitemap_that_is_cut_off(site, audit):
    site.pages("/", "/a")
    site["/sitemap.xml"] = Say(
        body=f"<sitemapindex><sitemap><loc>{site.url('/b.xml')}</loc></sitemap></sitemapindex>", type="text/xml"
    )
    site["/b.xml"] = Say(body=urlset(site.url("/a")), type="text/xml", quirk="short")
    run = audit(sitemap=site.url("/sitemap.xml"))
    assert (run.status, "/b.xml (the response was cut off" in run.err) == (3, True)


def test_a_file_that_nothing_links_to(audit):
    write_files(audit.folder / "docs", {"a.md": "# A"})
    (audit.folder / "docs/b.md").write_bytes("[a](gone.md)".encode("utf-16-le"))
    run = audit("docs")
    assert (run.status, "b.md (is not UTF-8" in run.err) == (3, True)


@pytest.mark.parametrize("files", [21, 23])
def test_too_few_file_descriptors_never_pass(site, audit, files):
    pages = [f"/p{number}" for number in range(30)]
    site.page("/", *pages, body="<br>" * 30_000)  # so large that it waits for the parser process
    for page in pages:
        site[page] = Say(body=html(anchors(f"{page}/gone")), wait=0.02)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))}
    run = audit.command(site.url(), "--json-out", audit.report, "--retries", 0, **limit)
    assert (run.status == 3 and "linkaudit: " in run.err) or (run.status, len(run.rows)) == (1, 30)
