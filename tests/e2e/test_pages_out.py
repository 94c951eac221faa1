import pytest
from support.web import Say, anchors, html, wait_until


def exported(audit):
    return sorted(
        path.relative_to(audit.folder / "pages").as_posix() for path in (audit.folder / "pages").rglob("*.md")
    )


def test_only_working_pages_are_exported(site, audit):
    main = "<main><h1>Roses</h1><p>See <a href='../pots#clay'>pots</a>.</p><script>track()</script></main>"
    site.page("/", "/plants/roses", "/soft", "/gone", "/walled")
    site["/plants/roses"] = Say(body=html(f"<nav>Menu</nav>{main}<footer>Imprint</footer>", 'Roses: "a" guide'))
    site["/gone"], site["/walled"] = (
        Say(404, html("Gone")),
        Say(202, html("Wait"), headers={"x-amzn-waf-action": "challenge"}),
    )
    site.otherwise = Say(body=html("Nothing to see."))
    audit(pages_out="pages")
    assert exported(audit) == ["index.md", "plants/roses.md"]
    _, front_matter, text = (audit.folder / "pages/plants/roses.md").read_text().split("---\n")
    assert front_matter.startswith(f'url: "{site.url("/plants/roses")}"\ntitle: "Roses: \\"a\\" guide"\nfetched: 20')
    assert text == f"\n# Roses\n\nSee [pots]({site.url('/pots#clay')}).\n"


def test_it_survives_a_kill_and_drops_the_pages_that_are_gone(site, audit):
    paths = [f"/p{number}" for number in range(100)]
    site.page("/", *paths)
    for path in paths:
        site[path] = lambda seen: Say(
            304 if "if-none-match" in seen.headers else 200, html(seen.path), wait=0.05, headers={"ETag": '"1"'}
        )
    process = audit.start(site.url(), "--db", "site.db", "--pages-out", "pages")
    wait_until(lambda: len(site.seen) > 50)
    process.kill()
    audit.finish(process)
    audit(db="site.db", pages_out="pages")
    assert len(exported(audit)) == 101
    (audit.folder / "pages/mine.md").write_text("My own notes")
    site["/"] = Say(body=html(anchors("/p1")))
    for path in paths[3:]:
        del site.routes[path]
    audit(db="site.db", pages_out="pages", allow_shrink=True)
    assert exported(audit) == ["index.md", "mine.md", "p0.md", "p1.md", "p2.md"]
    assert (audit.folder / "pages/p1.md").read_text().endswith("/p1\n")


def test_a_folder_of_someone_elses_markdown_is_refused(site, audit):
    (audit.folder / "index.md").write_text("The source of the site")
    assert (audit(pages_out=".").status, site.seen) == (2, [])


def test_no_file_is_lost_to_a_recheck_or_to_a_page_that_is_down(site, audit):
    site.page("/", "/a", "/c")
    site.page("/a", "/b")
    site.pages("/b")
    site.page("/c", "/gone")
    audit(db="site.db")
    assert audit.command("report", "site.db", "--pages-out", "pages").status == 3
    audit.command("recheck", "site.db", "--pages-out", "pages")
    site["/a"] = Say(503)
    audit(pages_out="pages")
    assert exported(audit) == ["a.md", "b.md", "c.md", "index.md"]


def test_only_pages_seen_to_be_gone_lose_their_files(site, audit):
    site.page("/", "/excluded", "/unlinked", "/deleted", "/stays")
    site.page("/excluded", "/behind")
    site.pages("/behind", "/unlinked", "/deleted", "/stays")
    audit(pages_out="pages")
    site.page("/", "/excluded", "/stays")
    del site.routes["/deleted"]
    assert audit(pages_out="pages", exclude="/excluded").rows == []
    assert exported(audit) == ["behind.md", "excluded.md", "index.md", "stays.md", "unlinked.md"]


@pytest.mark.parametrize("options", [{}, {"db": "site.db"}], ids=["no db", "db"])
def test_a_maintenance_page_deletes_no_file(site, audit, options):
    paths = [f"/p{number}" for number in range(10)]
    site.page("/", *paths)
    site.pages(*paths)
    audit(pages_out="pages", **options)
    before = (audit.folder / "pages/index.md").read_text()
    site.routes, site.otherwise = {}, Say(body=html("Palaamme pian.", "Huolto"))
    run = audit(pages_out="pages", **options)
    assert (run.status, "--allow-shrink" in run.err, len(exported(audit))) == (3, True, 11)
    assert (audit.folder / "pages/index.md").read_text() == before
