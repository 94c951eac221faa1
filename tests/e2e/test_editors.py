"""What an editor is told of a link, and acting on one link."""

import tomllib
from datetime import date

import pytest
from support.web import Say, html, moved

DB = "site.db"
PROSE = '<p>Tickets are <b>now</b> on sale <strong><a href="/tickets">here</a></strong>, and at the door.</p>'


def test_rows_name_the_page_the_words_and_the_editor_and_the_article_comes_first(site, audit):
    title, wordpress = "The spring fair", '<meta name="generator" content="WordPress 6.1">'
    teaser = f'<h2><a href="/z-fair">{title}</a></h2>{PROSE}'
    site.page("/", "/news", "/docs", "/members", "/news/page/2", head=wordpress, body=teaser)
    site["/news"] = Say(body=html(f"<h1>News</h1>{teaser}", "News"))
    site.page("/news/page/2", body=PROSE)
    article = f'<a href="/news">News</a><h1>{title}</h1>{PROSE}<a href="/print/z-fair">Print</a>'
    site["/z-fair"] = Say(body=html(article, f"{title} | Town", '<link rel="shortlink" href="/?p=7">'))
    site["/print/z-fair"] = Say(body=html(f"<h1>{title}</h1>{PROSE}", "Print"))
    on_github = "https://github.com/town/site/edit/main/docs/index.md"
    site.page("/docs", on_github, body='<p>With key=s3cret see <a href="/lost">this</a></p><p>Next paragraph</p>')
    site.pages("/tickets", "/members", "/login")
    audit(db=DB, skip_external=True)
    site["/tickets"], site["/members"] = Say(404), moved("/login", 302)
    run = audit(db=DB, skip_external=True)
    rows = {run.short(row["source_url"]): (row["source_title"], row["context"], row["edit_url"]) for row in run.rows}
    edit_url = site.url("/wp-admin/post.php?post=7&action=edit")
    assert rows["/z-fair"] == (f"{title} | Town", "Tickets are now on sale here, and at the door.", edit_url)
    assert (rows["/docs"], rows["/news"][2]) == (("Title of /docs", None, on_github), None)
    worked = f"worked until {date.today().day} {date.today():%B}"
    assert f"404 Not Found ({worked})\n    on {site.url('/z-fair')} " in run.out
    assert f"({worked}, and now needs a login)" in run.out
    assert audit.command("report", DB, "--json-out", audit.report).rows == run.rows


@pytest.mark.parametrize(
    ("generator", "path", "editor"),
    [("DokuWiki", "/", "/?do=edit"), ("MediaWiki 1.39", "/w?title=A", "/w?title=A&action=edit")],
)
def test_an_application_gives_the_edit_url(site, audit, generator, path, editor):
    site.page(path, "/gone", head=f'<meta name="generator" content="{generator}">')
    assert audit(site.url(path)).found("edit_url") == {"/gone": site.url(editor)}


def test_new_and_fixed_go_by_page_and_a_baseline_counts_too(site, audit):
    site.page("/", "/a", "/b", "/c")
    site.page("/a", "/gone")
    site.page("/b", "/gone")
    site.page("/c")
    audit(db=DB)
    site.page("/b", "/known")
    site.page("/c", "/gone")
    (audit.folder / "known.csv").write_text("target_url\n/known")
    run = audit(db=DB, fail_on="new", baseline="known.csv")
    assert (run.status, "1 newly broken · 1 fixed · 1 still broken" in run.out) == (1, True)
    assert "1 new broken link (1 known)" in run.out
    _, new, fixed, still = audit.command("diff", DB).out.split("\n\n")
    assert (new.split()[-1], fixed.split()[-1], "/known" in still) == (site.url("/c"), site.url("/b"), True)


def test_recheck_of_one_page_or_target(site, audit):
    def recheck(url):
        site.seen.clear()
        run = audit.command("recheck", DB, url, "--json-out", audit.report)
        assert " 404 " not in run.err  # progress would name a link that has been removed
        return run.status, run.pairs(), set(site.paths()) - {"/robots.txt"}

    site.page("/", "/a", "/b")
    site.page("/a", "/typo", "/both")
    site.page("/b", "/both", "/other")
    (audit.folder / "linkaudit.toml").write_text('csv_out = "all.csv"')
    audit(db=DB, max_pages=3)
    site.page("/a", "/both", "/typo2")
    assert recheck("/a") == (1, [("/a", "/both"), ("/a", "/typo2")], {"/a", "/typo", "/both", "/typo2"})
    site.pages("/both")
    assert recheck(site.url("/both")) == (0, [], {"/a", "/b", "/both"})
    assert "/other" in (audit.folder / "all.csv").read_text()
    _, _, fixed, still = audit.command("diff", DB).out.split("\n\n")
    assert ("/both" in fixed, "/other" in still, "/typo2" in still) == (True, True, True)
    run = audit.command("recheck", DB, "/unknown")
    assert (run.status, "has no page or link /unknown" in run.err) == (2, True)


@pytest.mark.parametrize(
    "before",
    [
        "",
        "\ufeff# Ours\r\nurl = 'a.test'  # the site\r\n\r\n[login]\r\nurl = '/in'\r\nfields = { a = 'b' } # last",
        "ignore = [\n  { url = '/x', reason = 'X' },  # why\n]\n",
        "# first\n[[ignores]]\nurl = '/x'\nreason = 'X'\n\n# rules\n[[rule]]\npattern = 'a'\n",
    ],
)
def test_ignore_adds_one_entry_and_keeps_the_rest_of_the_file(audit, before):
    (config := audit.folder / "linkaudit.toml").write_bytes(before.encode())
    assert audit.command("ignore", "/é?a=1", "--reason", "First", "--until", "2998-01-01").status == 0
    assert audit.command("ignore", "/é?a=1", "--reason", 'They "moved"', "--until", "2999-01-01").status == 0
    after = config.read_bytes().decode()
    assert [line for line in before.splitlines(keepends=True) if line not in after] == []
    table = tomllib.loads(after.removeprefix("\ufeff"))
    entries = [one for one in table.get("ignore") or table["ignores"] if one["url"] != "/x"]
    assert entries == [{"url": "/é?a=1", "reason": 'They "moved"', "until": date(2999, 1, 1)}]


@pytest.mark.parametrize("words", [["/a"], ["(", "--reason", "R"], ["/a", "--reason", "R", "--until", "2001-01-01"]])
def test_ignore_refuses_a_wrong_entry(audit, words):
    assert (audit.command("ignore", *words).status, list(audit.folder.glob("*.toml"))) == (2, [])
