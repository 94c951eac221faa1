"""Checking that a site's old URLs work after a migration."""

import re
import shutil
from itertools import islice

from support.programs import folder, nginx
from support.web import moved, urlset


def test_links_to_an_alias_are_checked_on_the_site(site, other, audit):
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


def test_redirects_of_listed_urls_are_checked_for_a_migration(site, audit):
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


DELETED = ["faq/gui.html", "library/code.html", "tutorial/stdlib2.html"]


def new_name(path):
    return path.replace("library/", "stdlib/") if not path.startswith("howto/") else path.replace(".html", ".htm")


def test_the_example_in_docs_migration_md(audit):
    """The Python docs move: a section is renamed, another changes its extension, and three pages are deleted."""
    old, new = folder("/usr/share/doc/python3.11/html"), audit.folder / "new"
    pages = [path.relative_to(old).as_posix() for path in old.rglob("*.html")]
    shutil.copytree(old, new, ignore=shutil.ignore_patterns("*.html", "library", "_sources"))
    for number, page in enumerate(sorted(set(pages) - set(DELETED))):
        (new / new_name(page)).parent.mkdir(exist_ok=True)
        # One page in fifty is whole, with its links to old addresses. All would give 12,000 rows that aren't asserted.
        text = (old / page).read_text()
        brief = "".join(part[0] for part in islice(re.finditer("<title>.*?</title>|<p>[^<]{40,}", text, re.S), 20))
        (new / new_name(page)).write_text(brief if number % 50 else text)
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
        assert lost(audit.command("redirects", "move.db", "--format", "nginx", "--unsafe-fixes").out) == DELETED
