"""Will the old addresses work on the new site?"""

import gzip
import shutil

import pytest
from support.programs import folder, nginx
from support.web import moved, urlset

from linkaudit.core.errors import UsageError
from linkaudit.crawl.url_lists import read_url_list


def test_an_alias_is_answered_by_the_site(site, other, audit):
    other.file(
        "/index.xml", "text/xml", f"<sitemapindex><sitemap><loc>{other.url('/s.xml')}</loc></sitemap></sitemapindex>"
    )
    other.file("/s.xml", "text/xml", urlset(*map(other.url, ("/kept", "/lost", "/Renamed", "/back"))))
    site.page("/", other.url("/hard-coded"), other.url("/kept#gone"), "/renamed")
    site.page("/kept", "/gone")
    site.pages("/renamed")
    site["/back"] = moved(other.url("/kept"))
    run = audit(sitemap=other.url("/index.xml"), alias=other.origin, skip_external=True)
    assert run.found("source_url", "suggestion") == {
        other.url("/lost"): (other.url("/s.xml"), None),
        other.url("/Renamed"): (other.url("/s.xml"), other.url("/renamed")),
        other.url("/hard-coded"): (site.url(), None),
        other.url("/kept#gone"): (site.url(), None),
        "/gone": (site.url("/kept"), None),
    }
    assert other.paths() == ["/index.xml", "/s.xml"]


def test_forbid(site, other, audit):
    site.page("/", other.url("/a"), "/via")
    site["/via"] = moved(other.url("/b"), 302)
    run = audit(forbid=f":{other.port}/", skip_external=True, fail_on="site")
    assert run.found() == dict.fromkeys([other.url("/a"), "/via"], ("broken", "forbidden"))
    assert (run.status, other.seen) == (1, [])


def test_redirects_are_judged_as_a_move_needs(site, audit):
    site.pages("/", "/new")
    site.routes |= {"/good": moved("/new"), "/twice": moved("/good"), "/for-now": moved("/new", 302)}
    site.routes |= dict.fromkeys(["/a", "/b", "/c"], moved("/"))
    (audit.folder / "old.txt").write_text("# old pages\n/good\n/twice\n/for-now\n/a\n/b\n/c\n/lost\n")
    run = audit(urls="old.txt", show="broken,warning")
    assert run.found("reason") == {
        "/lost": "http_status",
        "/good": "permanent_redirect",
        "/twice": "redirect_chain",
        "/for-now": "temporary_redirect",
        **dict.fromkeys(["/a", "/b", "/c"], "redirect_to_home"),
    }
    assert (run.rows[0]["source_url"], run.rows[0]["line"], "old.txt:8" in run.out) == ("old.txt", 8, True)


def test_an_earlier_report_or_database_gives_the_seeds(site, other, audit):
    other.page("/", "/lost", "/never-worked")
    other.pages("/lost")
    site.pages("/")
    audit(other.url(), db="old.db", csv_out="old.csv", jsonl_out="old.jsonl", show="all")
    for name in ("old.db", "old.csv", "old.jsonl"):
        assert audit(urls=name, alias=other.origin).found("source_url") == {other.url("/lost"): name}
    assert "--alias" in audit(urls="old.db").out


ANALYTICS = (
    "# Pages and screens\n# 20260101-20261231\n\nPage title,Page path and screen class,Views\nA,/a,12\n,(not set),3\n"
)


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        (b"/a\n\n/b,c;d\n", [("/a", 1), ("/b,c;d", 3)]),
        ('\ufeffURL\r\n "/é" \r\nwww.h.example/b # note\r\n'.encode(), [("/é", 2), ("https://www.h.example/b", 3)]),
        ("/a\r/é".encode("utf-16"), [("/a", 1), ("/é", 2)]),
        (ANALYTICS.encode() + b'"B, and more","/b,c","1,200"\n', [("/a", 5), ("/b,c", 7)]),
        (ANALYTICS.replace(",", ";").encode("cp1252") + b"Caf\xe9;/b;1,5\n;;\nTotal;;13\n", [("/a", 5), ("/b", 7)]),
        (b"sep=\t\nMy export\nReferrer\tLanding page\nhttp://g.test/\t/a\n", [("/a", 4)]),
        (b"Top pages,Clicks\nhttps://h.test/a,3\n", [("https://h.test/a", 2)]),
        (b"/a,12\n/b,7\n", [("/a", 1), ("/b", 2)]),
        (b"/a?x=1,2\n/b?y=3,4\n", [("/a?x=1,2", 1), ("/b?y=3,4", 2)]),
        (b"/a;v=1\n/b;v=2\n", [("/a;v=1", 1), ("/b;v=2", 2)]),
        (b"Page,Views\n/a,1\nb.html,2\n", [("/a", 2), ("b.html", 3)]),
        (gzip.compress(urlset("/a", "/b").encode()), [("/a", 2), ("/b", 3)]),
    ],
)
def test_seed_files_as_people_save_them(tmp_path, saved, expected):
    (tmp_path / "f").write_bytes(saved)
    assert [(link[0], link[3]) for link in read_url_list(str(tmp_path / "f"))] == expected


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"", "holds no URL"),
        (b"/a\n/caf\xe9\n", "line 2: this is not UTF-8"),
        (b"/a\nsee the other list\n", "line 2"),
        (b"From,To\n/a,/b\n", "'From' and 'To'"),
        (b"<html></html>", "not a sitemap"),
    ],
)
def test_seed_files_that_are_unclear(tmp_path, saved, message):
    (tmp_path / "f").write_bytes(saved)
    with pytest.raises(UsageError, match=message):
        read_url_list(str(tmp_path / "f"))


DELETED = ["faq/gui.html", "library/code.html", "tutorial/stdlib2.html"]


def new_name(path):
    return path.replace("library/", "stdlib/") if not path.startswith("howto/") else path.replace(".html", ".htm")


def test_the_story_of_docs_migration_md(audit):
    """The Python docs move: a section is renamed, another changes its extension, and three pages are deleted."""
    old, new = folder("/usr/share/doc/python3.11/html"), audit.folder / "new"
    pages = [path.relative_to(old).as_posix() for path in old.rglob("*.html")]
    shutil.copytree(old, new, ignore=shutil.ignore_patterns("*.html", "library", "_sources"))
    for page in set(pages) - set(DELETED):
        (new / new_name(page)).parent.mkdir(exist_ok=True)
        shutil.copy(old / page, new / new_name(page))
    with (new / "index.html").open("a") as home:
        home.writelines(f'<a href="/{new_name(page)}">{page}</a>' for page in pages if page not in DELETED)
    (audit.folder / "www").mkdir()

    with nginx(audit.folder, audit.folder / "www") as production:
        (audit.folder / "www/sitemap.xml").write_text(urlset(*(f"{production}/{page}" for page in pages)))
        sitemap = f"{production}/sitemap.xml"

        def lost(rules=""):
            with nginx(audit.folder, new, rules) as staging:
                run = audit(staging, sitemap=sitemap, alias=production, skip_external=True, db="move.db")
            return sorted(
                row["target_url"].removeprefix(f"{production}/") for row in run.rows if row["source_url"] == sitemap
            )

        assert lost() == sorted(page for page in pages if page in DELETED or new_name(page) != page)
        assert lost(audit.command("redirects", "move.db", "--format", "nginx").out) == DELETED
