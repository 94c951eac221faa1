import json

import pytest
from support.programs import write_files
from support.web import anchors

import linkaudit

README = """---
home: https://front.matter.test/
---
# Tool

[ok](docs/guide.md#set-up--run) [ok](docs/guide.md#Notes-1) [ok](src) [ok](/src/main.py#L1-L2) [ok](docs#about)
[ok](#tool) [ok](<docs/a b.md#own>) [ok](vendor/lib.md) [ok](../../issues) [ok](docs/copy.md#notes)
[case](Docs/guide.md) [lines](src/main.py#L3) ![logo](img/é.png) [folder](docs/#gone)
<p><a
href="docs/guide.md#gone">raw</a></p>

[reference][ref] [above](../README.md) [out](out/secret.md) [git](.git/config) [slash](docs\\guide.md)
[ok](out) [ok](loop.md) `[code](code.md)` <!-- [comment](comment.md) -->

[ref]: /docs/missing.md
"""
REPOSITORY = {
    ".git/config": "",
    ".gitignore": "vendor/\n*.tmp.md\n",
    "README.md": README,
    "docs/.gitignore": "!kept.tmp.md\n",
    "docs/README.md": "# About",
    "docs/a b.md": "# A {#own}",
    "docs/guide.md": "# Set-up & run\n## Notes\n## Notes\n[ok](../README.md) [ok](/src/) [typo](a-b.md)",
    "docs/kept.tmp.md": "[x](gone.md)",
    "docs/left.tmp.md": "[x](gone.md)",
    "node_modules/a/README.md": "[x](gone.md)",
    "assets/é.png": "",
    "src/main.py": "a = 1\nb = 2\n",
    "vendor/lib.md": "[x](gone.md)",
    "web/form.html": "{% block a %}<a href='{{ url }}'>x</a><a href=/login>x</a>",
    "web/page.html": "<a href=/form.html>x</a><img src=gone.png>",
    "../outside/secret.md": "[x](https://secret.test/)",
}


def links(run):
    return {(row["source_url"], row["href"]): row["line"] for row in run.rows if row["verdict"] == "broken"}


def test_a_repository_is_judged_as_its_host_shows_it(audit):
    root = write_files(audit.folder / "repo", REPOSITORY)
    (root / "out").symlink_to(audit.folder / "outside")
    (root / "docs/copy.md").symlink_to("guide.md")
    (root / "secret.md").symlink_to(audit.folder / "outside/secret.md")
    (root / "loop.md").symlink_to("loop.md")
    run = audit("repo", skip_external=True, show="all")
    in_readme = {"Docs/guide.md": 8, "src/main.py#L3": 8, "img/é.png": 8, "docs/#gone": 8, "docs/guide.md#gone": 10}
    in_readme |= dict.fromkeys(["../README.md", "out/secret.md", ".git/config", "docs\\guide.md"], 12)
    assert links(run) == {("/README.md", href): line for href, line in in_readme.items()} | {
        ("/README.md", "/docs/missing.md"): 15,
        ("/docs/guide.md", "a-b.md"): 4,
        ("/docs/kept.tmp.md", "gone.md"): 1,
        ("/web/page.html", "gone.png"): 1,
    }
    assert run.found("suggestion")["/Docs/guide.md"] == "/docs/guide.md"
    assert run.found("suggestion")["/img/%C3%A9.png"] == "/assets/%C3%A9.png"
    assert "repo/README.md:15" in run.out
    assert "secret.test" not in audit.report.read_text()


def test_several_inputs_through_each_interface_and_with_a_db(audit):
    files = {"README.md": "[x](gone.md)", "docs/a.md": "[x](/b.md#gone) [x](../LICENSE)", "b.md": "[x](unread.md)"}
    root = write_files(audit.folder, files | {"LICENSE": ""})
    expected = [("/README.md", "/gone.md"), ("/docs/a.md", "/b.md#gone")]
    assert audit.command("README.md", "--db", "a.db", "docs", "--json-out", audit.report).pairs() == expected
    assert audit.scrapy("linkcheck", url="README.md", path="docs", json_out=audit.report).pairs() == expected
    rows = linkaudit.audit([root / "README.md", root / "docs"]).rows
    assert sorted((row.source_url, row.target_url) for row in rows) == expected
    assert "docs/a.md:1" in audit.command("report", "a.db").out
    (root / "b.md").write_text("# Gone")
    assert audit.command("recheck", "a.db", "--json-out", audit.report).pairs() == expected[:1]


def test_a_generator_adds_its_slugs_and_routes(audit):
    index = """[ok](b.md#cafe-tea) [ok](b.md#café--tea) [ok](b.md#twice_1) [ok](/b/#twice) [ok](api.md#pkg.run)
[route](/blog/) [template]({{base}}/a.md) [dead](gone.md) [dead](b.html#gone) ![dead](gone.png)
*A note*{#\\_note} [ok](#_note)

!!! note
    [dead](b.md#Twice)
"""
    pages = {"index.md": index, "b.md": "# Café & tea\n## Twice\n## Twice", "api.md": "::: pkg.run"}
    files = {"mkdocs.yml": "docs_dir: pages", "README.md": "[dead](/blog/)"}
    write_files(audit.folder / "repo", files | {f"pages/{name}": text for name, text in pages.items()})
    run = audit("repo", show="broken,skipped")
    assert {(row["source_url"], row["href"]): row["reason"] for row in run.rows} == {
        ("/README.md", "/blog/"): "http_status",
        **{("/pages/index.md", href): "needs_build" for href in ("api.md#pkg.run", "/blog/", "{{base}}/a.md")},
        **{("/pages/index.md", href): "http_status" for href in ("gone.md", "gone.png")},
        **{("/pages/index.md", href): "missing_fragment" for href in ("b.html#gone", "b.md#Twice")},
    }


def reasons(run):
    return {(row["source_url"].rpartition("/")[2], row["href"]): row["reason"] for row in run.rows}


@pytest.mark.parametrize(
    ("config", "pages", "layout", "stock"),
    [
        ({"mkdocs.yml": "theme:\n  custom_dir: look"}, "docs", "look/partials/a.html", "__comments"),
        ({"hugo.toml": "baseURL = '/'", "themes/t/.git": ""}, "content", "themes/t/layouts/a.html", "TableOfContents"),
        ({"book.toml": ""}, "src", "theme/index.hbs", "content"),
    ],
)
def test_an_anchor_of_the_theme_is_left_to_the_build(audit, config, pages, layout, stock):
    page = f"[x](b.md#footer) [x](#{stock}) [x](#gone) [x](#demo) [x](#note) [x](../README.md#footer)"
    files = {f"{pages}/a.md": page, f"{pages}/b.md": "# B", "README.md": "# R", "demo/a.html": "<p id=demo>"}
    write_files(audit.folder, config | files | {layout: '<p id="footer"><p id="note{{ n }}" data-id="gone">'})
    run = audit(f"{pages}/a.md", show="broken,skipped", exclude_path=layout, db="a.db")
    (audit.folder / layout).unlink()
    assert audit.command("report", "a.db", "--show", "broken,skipped", "--json-out", audit.report).rows == run.rows
    assert reasons(run) == {
        **{("a.md", href): "needs_build" for href in ("b.md#footer", f"#{stock}")},
        **{("a.md", href): "missing_fragment" for href in ("#gone", "#demo", "#note", "../README.md#footer")},
    }


@pytest.mark.parametrize(
    ("command", "reason"),
    [("cargo run -p rules", "needs_build"), ("python3 rules.py", "needs_build"), ("mdbook-toc", "missing_fragment")],
)
def test_a_books_own_preprocessor_may_add_an_anchor_that_is_no_slug(audit, command, reason):
    page = "# Cats\n[x](#rule.cats.food) [x](#Cats) [x](#dogs)"
    write_files(audit.folder, {"book.toml": f'[preprocessor.rules]\ncommand = "{command}"', "src/a.md": page})
    found = {href: why for (_, href), why in reasons(audit("src/a.md", show="broken,skipped")).items()}
    assert found == {"#rule.cats.food": reason, "#Cats": "missing_fragment", "#dogs": "missing_fragment"}


@pytest.mark.parametrize(("command", "reason"), [("python3 rules.py", "needs_build"), ("mdbook-toc", "http_status")])
def test_a_books_own_preprocessor_may_rewrite_a_declared_name_or_a_link_to_another_book(audit, command, reason):
    dead = ["gone.md", "gone.png", "files/gone.zip", "../gone/b.md", "../../GONE.md", "../../notes/b.md", "manaul.pdf"]
    expected = dict.fromkeys(dead, "http_status") | dict.fromkeys(["terms.zip", "../../other-book/b.md"], reason)
    files = {"book.toml": f'[preprocessor.rules]\ncommand = "{command}"', "notes/a.md": "", "src/a/manual.pdf": ""}
    files |= {"src/terms.md": "rule[terms.zip]\nA term.\n\n[manaul.pdf]\n"}
    write_files(audit.folder, files | {"src/a/a.md": " ".join(f"[x]({href})" for href in expected)})
    assert {href: why for (_, href), why in reasons(audit("src/a/a.md", show="broken,skipped")).items()} == expected


@pytest.mark.parametrize(("command", "reason"), [("./rules", "needs_build"), ("mdbook-toc", "undefined_label")])
def test_a_books_own_preprocessor_may_define_a_label(audit, command, reason):
    files = {"book.toml": f'[preprocessor.rules]\ncommand = "{command}"', "src/a.md": "See [the rule][cats.food]."}
    write_files(audit.folder, files)
    assert list(reasons(audit("src/a.md", show="warning,skipped")).values()) == [reason]


@pytest.mark.parametrize(
    "include",
    [
        '--8<-- "parts/%s.md"',
        "--8<--\nparts/%s.md\n--8<--",
        "{{#include ../parts/%s.md:1:9}}",
        '{{< include "/parts/%s" >}}',
        "import Part from '../parts/%s.md'",
    ],
)
def test_an_included_file_may_link_to_the_anchors_of_its_page(audit, include):
    def including(*names):
        return "".join(include.replace("%s", name) + "\n\n" for name in names)

    files = {
        "mkdocs.yml": "",
        "docs/page.md": including("a", "b", "README") + "# Page",
        "docs/api.md": including("c") + '::: package.module\n\n{{< tab "other" >}}',
        "docs/other.md": "# Other\n[x](#page)",
        "parts/a.md": "[x](#page) [x](#sibling) [x](#other)",
        "parts/b.md": "# Sibling",
        "parts/c.md": "[x](#package.module.run)",
        "parts/README.md": "[x](#page)",
    }
    write_files(audit.folder, files)
    assert reasons(audit.command("parts", "docs/other.md", "--show", "broken,skipped", "--json-out", audit.report)) == {
        **dict.fromkeys([("a.md", "#page"), ("a.md", "#sibling"), ("c.md", "#package.module.run")], "needs_build"),
        **dict.fromkeys([("a.md", "#other"), ("other.md", "#page"), ("README.md", "#page")], "missing_fragment"),
    }


def test_a_relative_link_in_an_included_file_may_start_at_its_page(audit):
    files = {"mkdocs.yml": "", "docs/page.md": '--8<-- "parts/a.md"', "docs/setup.md": "# Setup"}
    write_files(
        audit.folder, files | {"parts/a.md": "[ok](setup.md#setup) [x](gone.md)", "parts/b.md": "[x](setup.md)"}
    )
    run = audit.command("parts", "--json-out", audit.report)
    assert set(reasons(run)) == {("a.md", "gone.md"), ("b.md", "setup.md")}


def test_an_exclude_pattern_may_have_a_name_in_its_own_script(audit):
    write_files(audit.folder, {"a.md": "[x](naïve.md) [x](gone.md)"})
    assert set(reasons(audit.command("a.md", "--exclude", "naïve", "--json-out", audit.report))) == {
        ("a.md", "gone.md")
    }


def test_a_route_with_a_slash_starts_in_the_folder_of_its_page(audit):
    pages = {"a.md": "[x](b/) [ok](../b/) [ok](../c/)", "b.md": "", "c/index.md": "", "index.md": "[ok](b/) [ok](b)"}
    write_files(audit.folder, {"mkdocs.yml": ""} | {f"docs/{name}": text for name, text in pages.items()})
    assert reasons(audit(".", show="broken,skipped")) == {("a.md", "b/"): "http_status"}


def test_the_options_for_users_of_lychee(other, audit):
    blob = other.url("/me/repo/blob/main/")
    hrefs = ["old/a.md#gone", "old/a.md#tab-1", "#tab-2", "private.md", f"{blob}old/a.md#a", f"{blob}old/a.md#b"]
    readme = "\n".join(f"[x]({href})" for href in (*hrefs, f"{blob}old/install.md", f"{blob}old", other.url("/app#/x")))
    files = {"README.md": readme, "old/a.md": "# A\n[x](gone.md)", "instal.md": "", "old/instal.md": ""}
    write_files(audit.folder, files)
    (audit.folder / ".lycheeignore").write_text("# ours\r\n\r\nprivate \r\n#tab\r\n.*#tab-\\d\r\napp#/", "utf-16")
    run = audit(".", exclude_file=".lycheeignore", exclude_path="./old/a.*", remap=f"{blob}=.", fail_on="site")
    assert run.found("suggestion") == {
        "/old/a.md#gone": None,
        f"{blob}old/a.md#b": None,
        f"{blob}old/install.md": f"{blob}old/instal.md",
    }
    assert (run.status, other.seen, "--exclude-file" in run.out) == (1, [], False)
    only_excluded = audit("old/a.md", exclude_path="old")
    assert (only_excluded.status, only_excluded.rows) == (0, [])
    assert "add --exclude-file .lycheeignore" in only_excluded.out


def test_a_live_site_can_be_remapped(site, other, audit):
    write_files(audit.folder, {"a.md": "# A"})
    site.page("/", *(other.url(f"/blob/{path}") for path in ("a.md#a", "a.md#b", "b.md", "..%2Fa.md")))
    run = audit(remap=other.url("/blob=."), skip_external=True)
    assert set(run.found()) == {other.url(f"/blob/{path}") for path in ("a.md#b", "b.md", "..%2Fa.md")}
    assert other.seen == []


def test_hints_for_a_built_site(audit):
    pages = {f"{name}.html": "" for name in "abcde"}
    write_files(
        audit.folder / "site", pages | {"index.html": anchors(*(f"/proj/{n}" for n in pages)), "a.md": "[x](y)"}
    )
    run = audit("site", summary_out="summary.json")
    assert json.loads((audit.folder / "summary.json").read_text())["pages_read"] == 6
    assert "--base-url https://YOUR-HOST/proj/" in run.out
    assert "--exclude" not in run.out
    assert ("1 .md file" in run.out, "name the files: linkaudit site/a.md" in run.out) == (True, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["readme.md"], "there is no file readme.md"),
        (["a.md", "dosc"], "unexpected argument: dosc"),
        (["a.png"], "is not a text document"),
        (["a.md", "--offline"], "did you mean --skip-external?"),
        (["a.md", "--exclude-file", "bad"], "bad, line 2"),
        (["a.md", "--remap", "https://a.test/ file:///b"], "PREFIX=FOLDER"),
        (["a.md", "--markdown-out", "a.md"], "one of the audit's inputs"),
    ],
)
def test_usage_errors(audit, words, message):
    write_files(audit.folder, {"a.md": "", "a.png": "\0", "bad": "a\n(b"})
    run = audit.command(*words)
    assert (run.status, message in run.err) == (2, True)


def test_a_link_to_an_html_file_needs_its_ending(audit):
    files = {"README.md": "[a](d/p) [b](d/p.html)", "d/p.html": "<p>", "d/q.html": "<a href=p>p</a>"}
    write_files(audit.folder / "project", files)
    assert audit("project").pairs() == [("/README.md", "/d/p")]


def test_markdown_in_a_wide_encoding_is_named_as_unreadable(audit):
    root = write_files(audit.folder / "project", {"README.md": "[a](a.md) [b](b.md)"})
    (root / "a.md").write_text("[c](c.md)", "utf-32")
    (root / "b.md").write_text("[c](c.md)", "utf-16-le")
    rows = audit("project", show="all").rows
    assert {row["target_url"] for row in rows if "save the file as UTF-8" in (row["error"] or "")} == {"/a.md", "/b.md"}
    alone, among_others = audit("project/a.md"), audit.command("project/README.md", "project/a.md")
    assert (alone.status, "a.md: is not UTF-8 text" in alone.err) == (3, True)
    assert (among_others.status, "a.md (is not UTF-8 text" in among_others.err) == (3, True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("::: mkdocs-click\n    :module: tool.cli\n", "needs_build"),
        ("::: one\n    options:\n      heading_level: 2\n\n::: two\n\nMore text.", "needs_build"),
        ("::: tip\nText\n:::\n\n::: package", "needs_build"),
        ("::: tip\nText\n:::", "missing_fragment"),
        ("::: details\r\n::: code-group\r\nText\r\n:::\r\n:::\r\n\r\nMore text.", "missing_fragment"),
    ],
)
def test_a_directive_that_is_no_container_may_add_anchors(audit, text, reason):
    write_files(audit.folder, {"mkdocs.yml": "", "docs/a.md": "[x](b.md#run)", "docs/b.md": text})
    assert list(reasons(audit("docs/a.md", show="broken,skipped")).values()) == [reason]


@pytest.mark.parametrize(("mark", "is_read"), [("modules.txt", False), ("autoload.php", False), ("prices.csv", True)])
def test_a_package_managers_vendor_folder_is_read_only_if_it_is_named(audit, mark, is_read):
    files = {"README.md": "[x](vendor/lib/a.md#gone)", "vendor/lib/a.md": "[x](gone.md)", f"vendor/{mark}": ""}
    write_files(audit.folder / "repo", files)
    assert set(reasons(audit("repo"))) == {("README.md", "vendor/lib/a.md#gone"), *[("a.md", "gone.md")] * is_read}
    assert set(reasons(audit("repo/vendor"))) == {("a.md", "gone.md")}


def test_a_scheme_with_no_host_is_text(audit):
    write_files(audit.folder, {"README.md": "Use https://. Not http:/// but https://other.test/a."})
    assert [row["href"] for row in audit("README.md", show="all", skip_external=True).rows] == ["https://other.test/a"]
