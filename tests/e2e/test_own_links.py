"""Links to the project's own repository and site are judged as they will be after the merge."""

import json

import pytest
from support.github import GitHub
from support.programs import write_files
from support.repositories import commit, git
from support.web import html

ALL = "broken,unverified,warning"
TOOL = "https://github.com/acme/tool"
RAW = "https://raw.githubusercontent.com/acme/tool"


def markdown(*urls):
    return "".join(f"[link]({url})\n" for url in urls)


@pytest.fixture
def checkout(audit):
    root = commit(
        audit.folder / "tool", {"docs/old.md": "# Setting up\n\nInstall it with pip, and then run it once.\n"}
    )
    git(root, "branch -M main")
    return root


@pytest.mark.parametrize(
    "remote", [f"{TOOL}.git", "git@github.com:acme/tool.git", "https://me:s3cret@github.com/acme/tool"]
)
def test_the_default_branch_is_the_checkout(audit, checkout, remote):
    git(checkout, f"remote add origin {remote}", "mv docs/old.md docs/new.md")
    live = [f"{TOOL}/blob/main/docs/new.md#setting-up", f"{TOOL}/tree/main/docs", f"{RAW}/main/docs/new.md"]
    dead = [f"{TOOL}/blob/main/docs/old.md", f"{TOOL}/blob/main/docs/new.md#nope"]
    write_files(checkout, {"README.md": markdown(*live, *dead, f"{TOOL}/blob/v1.0/docs/old.md")})
    run = audit(str(checkout), skip_external=True, db="site.db")
    assert run.found("suggestion") == {dead[0]: f"{TOOL}/blob/main/docs/new.md", dead[1]: None}
    assert b"s3cret" not in (audit.folder / "site.db").read_bytes()
    assert audit.command("report", "site.db", "--json-out", audit.report).rows == run.rows
    audit(str(checkout), skip_external=True, fix=True)
    assert dead[0] not in (checkout / "README.md").read_text()


def test_ci_names_the_repository_and_since_finds_what_the_change_deletes(audit, checkout):
    commit(checkout, {"README.md": markdown(f"{TOOL}/blob/trunk/docs/old.md", f"{TOOL}/blob/trunk/never.md")})
    git(checkout, "checkout -qb change")
    commit(checkout, {"docs/old.md": None})
    (audit.folder / "event.json").write_text(json.dumps({"repository": {"default_branch": "trunk"}}))
    env = {"GITHUB_REPOSITORY": "acme/tool", "GITHUB_WORKSPACE": str(checkout), "GITHUB_EVENT_PATH": "event.json"}
    assert set(audit(str(checkout), since="main", env=env).found()) == {f"{TOOL}/blob/trunk/docs/old.md"}


def test_only_the_coming_tag_is_excused(audit, checkout, internet):
    GitHub(internet, {})
    git(checkout, f"remote add origin {TOOL}", "tag v1.0")
    links = [
        f"{TOOL}/compare/v1.0...v1.1.0",
        f"{TOOL}/releases/tag/v0.9",
        "https://github.com/acme/other/releases/tag/v9.0",
    ]
    write_files(checkout, {"CHANGELOG.md": markdown(*links)})
    found = audit(str(checkout), env=internet.env, show=ALL).found()
    assert found == {links[0]: ("warning", "unreleased")} | dict.fromkeys(links[1:], ("broken", "http_status"))


def test_a_wiki_has_no_build_that_could_add_a_page(audit):
    pages = {"Home.md": markdown("Getting-Started", "Old-Page", "_history", "../issues/1"), "Getting-Started.md": "# A"}
    assert set(audit(str(commit(audit.folder / "tool.wiki", pages))).found()) == {"/Old-Page"}


@pytest.mark.parametrize(
    ("base", "dead"),
    [("https://docs.stub/v2/", "https://docs.stub/v2/gone.html"), ("http://localhost:1313/", None)],
)
def test_canonical_links_give_a_folder_its_address(audit, base, dead):
    def page(path):
        links = f'<a href="{base}new.html">a</a> <a href="{base}gone.html">b</a>'
        return html(links, head=f'<link rel="canonical" href="{base}{path}">')

    write_files(audit.folder / "site", {"index.html": page(""), "new.html": page("new.html")})
    run = audit("site", skip_external=True, db="site.db")
    assert set(run.found()) == {dead} - {None}
    assert audit.command("report", "site.db", "--json-out", audit.report).rows == run.rows
    assert audit.command("recheck", "site.db", "--json-out", audit.report).rows == run.rows
