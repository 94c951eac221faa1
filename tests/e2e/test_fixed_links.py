"""A link is fixed only once the page that held it has been read again."""

import json

import pytest
from support.programs import write_files
from support.web import Say, anchors, html, moved


@pytest.fixture
def again(audit):
    def run(*start, **options):
        result = audit(*start, db="site.db", summary_out="s.json", **options)
        return result, json.loads((audit.folder / "s.json").read_text())

    return run


def test_a_page_that_nothing_links_to_is_read_until_its_link_is_fixed(site, audit, again):
    site.page("/", "/old", "/other")
    site.page("/old", "/", "/gone", "/twin")
    site.page("/twin", "/old")
    site.pages("/other")
    again()
    site.page("/", "/other")
    for _ in range(2):
        run, summary = again(markdown_out="a.md")
        assert (run.status, run.pairs(), summary["changes"]) == (1, [("/old", "/gone")], {"still": 1})
        assert summary["unlinked"] == [site.url("/old")]
    for text in (run.out, (audit.folder / "a.md").read_text(), audit.command("report", "site.db").out):
        assert "links to this page any more" in text
    site.page("/old", "/")
    run, summary = again()
    assert (run.status, summary["changes"], summary["unlinked"]) == (0, {"fixed": 1}, [])
    site.seen.clear()
    assert (again()[0].status, "/old" in site.paths()) == (0, False)


@pytest.mark.parametrize(
    ("response", "change"),
    [
        (Say(404), "fixed"),
        (moved("/"), "fixed"),
        (moved("https://elsewhere.example/"), "fixed"),
        (Say(500), "unchecked"),
        (Say(401), "unchecked"),
        (Say(body=html("The first half"), quirk="short"), "unchecked"),
    ],
)
def test_what_the_unlinked_page_answers(site, again, response, change):
    site.page("/", "/old")
    site.page("/old", "/gone")
    again(skip_external=True)
    site.page("/")
    site["/old"] = response
    run, summary = again(skip_external=True)
    assert (run.rows, summary["changes"]) == ([], {change: 1})


def test_a_page_that_is_now_marked_as_no_content_is_read(site, again):
    site.page("/", "/a", "/b")
    site.page("/a", "/gone-a")
    site.page("/b", "/gone-b")
    again()
    site.page("/", "/a", body="<a href=/b rel=nofollow>B</a>")
    site.page("/a", "/gone-a", head="<meta name=robots content=noindex>")
    summary = again()[1]
    assert (summary["changes"], summary["unlinked"]) == ({"still": 2}, [])


@pytest.mark.parametrize("options", [{"exclude": "/old"}, {"include": "/$"}, {"max_depth": 0}, {"max_pages": 1}])
def test_the_options_still_limit_what_is_read(site, again, options):
    site.page("/", "/old")
    site.page("/old", "/gone")
    again()
    site.page("/")
    for _ in range(3):
        run, summary = again(**options)
        assert (run.status, summary["pages_read"], summary["changes"]) == (0, 1, {"unchecked": 1})


def test_a_page_that_went_unread_is_remembered_while_others_are_fixed(site, again):
    site.page("/", "/a", "/b")
    site.page("/a", "/gone")
    site.page("/b", "/gone")
    again()
    site["/b"] = Say(401)
    again()
    site.page("/a")
    assert again()[1]["changes"] == {"unchecked": 1}


def test_reading_unlinked_pages_does_not_hide_that_the_site_shrank(site, again):
    pages = [f"/p{number}" for number in range(8)]
    site.page("/", *pages)
    for page in pages:
        site.page(page, *pages, "/gone")
    again()
    site.page("/")
    assert "only 1 of the last audit's 9 pages" in again()[0].err
    assert [again(allow_shrink=True)[0].status, again()[0].status] == [1, 1]
    site.pages(*pages)
    assert [again()[0].status, again()[0].status] == [0, 0]


def test_a_page_that_was_read_without_the_login_is_so_again(site, again):
    site.page("/", body='<a href=/old onclick="return confirm(1)">Old</a>')
    site.page("/old", "/gone")
    again()
    site.page("/")
    site.seen.clear()
    again(header="Authorization: Bearer secret")
    assert not any("authorization" in seen.headers for seen in site.seen if seen.path == "/old")


def test_a_deleted_file_is_fixed_and_an_ignored_one_is_not_checked(audit, again):
    files = {"README.md": "# Home", "a.md": "[x](gone-a.md)", "b.md": "[x](gone-b.md)", "c.html": anchors("gone-c")}
    write_files(audit.folder / "docs", files)
    again("docs")
    (audit.folder / "docs/a.md").unlink()
    (audit.folder / "docs/.gitignore").write_text("b.md")
    assert again("docs")[1]["changes"] == {"fixed": 1, "unchecked": 1, "still": 1}
    for _ in range(2):
        assert again("docs")[1]["changes"] == {"unchecked": 1, "still": 1}
    (audit.folder / "docs/b.md").unlink()
    assert again("docs")[1]["changes"] == {"fixed": 1, "still": 1}
