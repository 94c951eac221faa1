"""--since: only what a change did."""

import os
import subprocess

import pytest
import yaml
from support.programs import write_files
from support.running import ROOT
from support.web import Say, anchors


def git(folder, *words):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@b.test", "-C", folder, *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files):
    """A file whose text is None is deleted."""
    write_files(folder, {name: text for name, text in files.items() if text is not None})
    for name in (name for name, text in files.items() if text is None):
        (folder / name).unlink()
    git(folder, "init", "-b", "main")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "-m", "change")
    return git(folder, "rev-parse", "HEAD")


def test_added_links_and_those_that_the_change_breaks(audit):
    readme = "[old](old.md) [page](a.md) [anchor](b.md#one) [lines](x.py#L2) ![image](i.png)"
    files = {"a.md": "", "b.md": "# One\n# Two", "c.md": "[old](old.md)", "x.py": "1\n2\n", "i.png": "x"}
    commit(audit.folder, files | {"README.md": readme})
    git(audit.folder, "checkout", "-b", "topic")
    commit(audit.folder, {"a.md": None, "i.png": None, "b.md": "# Uno\n# Two\n[again](old.md)", "x.py": "1\n"})
    git(audit.folder, "checkout", "main")
    commit(audit.folder, {"old.md": ""})  # after the merge base
    git(audit.folder, "checkout", "topic")
    write_files(audit.folder, {"new.md": "[uncommitted](gone.md)"})
    run = audit(".", since="main")
    broken = [("/README.md", target) for target in ("/a.md", "/b.md#one", "/i.png", "/x.py#L2")]
    assert (run.status, run.pairs()) == (1, [*broken, ("/b.md", "/old.md"), ("/new.md", "/gone.md")])
    assert "leaves out 2 problems" in run.text
    assert audit("new.md", since="main").pairs() == [("/new.md", "/gone.md")]


def test_moving_a_page_or_a_link_adds_nothing(audit):
    files = {"a.md": "[x](gone.md) [y](/lost.md) [z](b.md)", "b.md": "[x](old.md)", "c.md": "", "kept.md": "[x](no.md)"}
    base = commit(audit.folder, files | {".gitignore": "kept.md"})
    commit(audit.folder, {"a.md": None, "d/a.md": files["a.md"], "b.md": "", "c.md": "[x](./old.md)"})
    assert audit(".", since=base).pairs() == [("/d/a.md", "/d/b.md")]


def test_only_added_outside_links_are_requested(audit, other):
    old, shared, new = (other.url(path) for path in ("/old", "/shared", "/new"))
    other["/new"] = Say(301, headers={"Location": "/end"})
    base = commit(audit.folder, {"a.md": f"{old} {shared} {other.url('/end')}", "renamed.md": other.url("/moved")})
    commit(audit.folder, {"z.md": f"{shared} {new}", "renamed.md": None, "b.md": other.url("/moved")})
    run = audit(".", since=base, allow_private=True)
    assert run.pairs() == [("/z.md", new), ("/z.md", shared)]
    assert {"/old", "/moved"}.isdisjoint(other.paths())
    assert "2 links (unchanged)" in run.text


def test_a_removed_page_or_anchor_is_a_warning(audit):
    pages = {"index.html": "<h1 id=a>A</h1><p id=b>", "gone.html": "x", "moved.html": "y"}
    base = commit(audit.folder, pages)
    commit(audit.folder, dict.fromkeys(pages) | {"index.html": "<h1 id=a>A</h1>", "_redirects": "/moved.html / 301"})
    run = audit(".", since=base, show="broken,warning")
    assert (run.status, run.found()) == (0, dict.fromkeys(("/gone.html", "/#b"), ("warning", "removed")))


def test_routes_of_a_generator(audit):
    pages = {"index.md": "[a](/old) [b](/b) [c](/c#one)", "a.md": "---\nslug: /old\n---\n", "b.md": "# B"}
    pages |= {"c.md": "# One {#one}\n# Two", "d.md": "# D"}
    base = commit(
        audit.folder, {f"src/content/docs/{name}": text for name, text in pages.items()} | {"astro.config.mjs": ""}
    )
    pages = {"a.md": "---\nslug: /new\n---\n", "b.md": None, "b/index.md": "# B", "c.md": "# Uno {#one}", "d.md": None}
    config = {"astro.config.mjs": "export default {redirects: {'/d': '/b'}}"}
    commit(audit.folder, {f"src/content/docs/{name}": text for name, text in pages.items()} | config)
    assert audit(".", since=base, show="broken,warning").found("verdict") == {
        "/old": "broken",
        "/src/content/docs/a.md": "warning",
        "/src/content/docs/c.md#two": "warning",
    }


def test_the_options_apply_to_both_audits(audit):
    config = 'exclude_path = ["docs/old"]\nremap = ["https://own.test/=."]'
    files = {"docs/old/a.md": "# A", "docs/b.md": "https://own.test/x.txt", "x.txt": "", "linkaudit.toml": config}
    base = commit(audit.folder, files)
    commit(audit.folder, {"docs/old/a.md": None, "x.txt": None})
    assert audit("docs", since=base, show="broken,warning").pairs() == [("/docs/b.md", "https://own.test/x.txt")]


def test_a_build_is_checked_in_full_and_a_wrong_ref_is_refused(audit):
    commit(audit.folder, {"a.md": "", ".gitignore": "public"})
    write_files(audit.folder, {"public/index.html": anchors("/gone")})
    run = audit("public", since="main")
    assert (run.status, "Every link was checked" in run.text) == (1, True)
    for ref in ("absent", "--all", "$(touch ran)"):
        run = audit.command(".", f"--since={ref}")
        assert (run.status, "invalid since" in run.err) == (2, True)


def test_no_filter_or_hook_runs(audit):
    commit(audit.folder, {"a.md": "[x](gone.md)", ".gitattributes": "* filter=f export-ignore"})
    for name in ("filter.f.smudge", "filter.f.clean", "core.fsmonitor"):
        git(audit.folder, "config", name, f"touch {audit.folder}/ran")
    assert (audit(".", since="main").status, (audit.folder / "ran").exists()) == (0, False)


@pytest.mark.parametrize("checkout", ["merge", "topic"])
def test_the_action_finds_the_base_in_a_shallow_checkout(tmp_path, checkout):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    fork_point = commit(origin, {"a.md": ""})
    git(origin, "checkout", "-b", "topic")
    for number in range(3):
        commit(origin, {"b.md": str(number)})
    git(origin, "checkout", "main")
    event_base, main = commit(origin, {"c.md": ""}), commit(origin, {"d.md": ""})
    git(origin, "checkout", "-b", "merge")
    git(origin, "merge", "topic")
    git(tmp_path, "clone", "--depth=1", "--branch", checkout, origin.as_uri(), clone)
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    (script,) = (step["run"] for step in steps if step["id"] == "base")
    env = {"BASE": event_base, "GITHUB_SHA": git(origin, "rev-parse", "merge"), "GITHUB_SERVER_URL": "https://a.test"}
    env |= {"GITHUB_OUTPUT": str(tmp_path / "output")}
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=clone, env=os.environ | env, check=True)
    assert (tmp_path / "output").read_text() == f"commit={main if checkout == 'merge' else fork_point}\n"
