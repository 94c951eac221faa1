"""--diff and --fix."""

import os
import shutil
import subprocess

import pytest
from support.programs import write_files
from support.web import Say, moved

import linkaudit

# Each {wrong|right} is an address that is fixed.
TEXTS = {
    "README.md": (
        "\ufeff# Read me\r\n\r\n[a]({docs/Setup.md|docs/setup.md}) `[a](docs/Setup.md)` [b][c] [d][c]\r\n\r\n"
        "```\r\n[a](docs/Setup.md)\r\n```\r\n<!-- [a](docs/Setup.md) -->\r\n\r\n"
        '[c]: <{./docs/SETUP.md#isntall|./docs/setup.md#install}> "docs/Setup.md"\r\n\r\n'
        '<img src="{img/lgoo.png|img/logo.png}"> [e]({www.example.org/a|https://www.example.org/a})'
    ),
    "docs/setup.md": "# Install\n\n## Über\n\n[a]({#ubre-x|#ubre-x}) [b]({#übre|#über}) [c]({/Readme.md|/README.md})\n",
    'docs/odd "name".md': "[a]({setup.md#Isntall|setup.md#install}) [b]({../img/Logo.png|../img/logo.png})\n",
    "docs/wide.md": "\ufeff上\n[a]({setpu.md|setup.md})\n",
    "docs/old.html": (
        "<meta charset=latin1>é<a href={Old.html?a=1&amp;b=2|old.html?a=1&amp;b=2}>{Old.html|old.html}</a>\n"
        "<img srcset='{../img/Logo.png|../img/logo.png} 1x, {../img/Logo.png|../img/logo.png} 2x'>\n"
    ),
    "img/logo.png": "",
    "CHANGELOG.md": "[a](img/CHANGELOG.md)\n",
}
ENCODINGS = {"docs/wide.md": "utf-16-le", "docs/old.html": "latin-1"}


def contents(side):
    def chosen(text):
        first, *rest = text.replace("}", "{").split("{")
        return first + "".join(part if index % 2 else part.split("|")[side] for index, part in enumerate(rest))

    return {name: chosen(text).encode(ENCODINGS.get(name, "utf-8")) for name, text in TEXTS.items()}


def on_disk(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_the_patch_and_the_fix_change_only_the_addresses(audit):
    root = audit.folder / "project"
    for name, content in contents(0).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    (root / "README.md").chmod(0o751)
    with (audit.folder / "patch").open("wb") as patch:
        run = audit.command("project", "--skip-external", "--diff", stdout=patch)
    assert (run.status, on_disk(root)) == (1, contents(0))
    assert "Would fix 12 links in 5 files" in run.err
    for command in (["git", "apply"], ["patch", "-p1"]):
        copy = shutil.copytree(root, audit.folder / command[0].upper() / "project")
        subprocess.run(command, input=(audit.folder / "patch").read_bytes(), cwd=copy.parent, check=True)
        assert on_disk(copy) == contents(1)

    run = audit("project", skip_external=True, fix=True)
    assert on_disk(root) == contents(1)
    assert (root / "README.md").stat().st_mode & 0o777 == 0o751
    assert "project/README.md:3  docs/Setup.md → docs/setup.md" in run.out
    assert (run.status, [row["href"] for row in run.rows]) == (1, ["img/CHANGELOG.md", "#ubre-x"])
    assert "Fixed     nothing" in audit("project", skip_external=True, fix=True).out


@pytest.mark.parametrize(
    ("href", "max_broken", "status"), [("gone.md", 0, 1), ("gone.md", "100%", 0), ("A.md", "100%", 1), ("a.md", 0, 0)]
)
def test_diff_fails_for_a_patch_and_for_a_broken_link_that_has_no_fix(audit, href, max_broken, status):
    write_files(audit.folder, {"a.md": f"[x]({href})"})
    assert audit("a.md", diff=True, max_broken=max_broken).status == status


def test_one_file_is_fixed_in_one_run_from_files_that_are_not_read(audit):
    fixed = {
        "docs/setpu.md#instal": "docs/setup.md#install",
        "docs/setpu.md#install": "docs/setup.md#install",
        "docs/Setup.md#nothing": "docs/setup.md",
        "LICENSE.md": "LICENSE",
        "Docs/": "docs/",
        "docs\\setup.md": "docs/setup.md",
        "docs/lgoo.png?raw=true": "docs/logo.png?raw=true",
        "<docs/my note (a).md>": "<docs/my notes (a).md>",
    }
    kept = ["docs/notes.es.md", "#plan-b", "docs/looq"]

    def text(addresses):
        return "# Plan A\n" + "".join(f"[x]({one})\n" for one in [*addresses, *kept])

    files = dict.fromkeys(["LICENSE", "docs/logo.png", "docs/my notes (a).md", "docs/notes.en.md"], "x")
    root = write_files(audit.folder, {**files, "docs/setup.md": "# Install\n", "a.md": text(fixed)})
    (root / "docs/loop").symlink_to("loop")
    run = audit("a.md", fix=True, unsafe_fixes=True)
    assert (root / "a.md").read_text() == text(fixed.values())
    assert {row["href"] for row in run.rows} == set(kept)


def test_redirects_are_fixed_on_request_and_stay_text(other, audit):
    hostile = "/new/a)b'c\"d<e>{{f}}`g`*h*$i\\j_"
    moves = {
        "/old": "/new",
        "/hostile": hostile,
        "/query": "/new?a=1&copy;=2",
        **dict.fromkeys(["/releases/latest", "/10.1000/182", "/ci/badge.svg"], "/new"),
        "/deleted": "/",
    }
    for path, location in moves.items():
        other[path] = moved(other.url(location))
    other["/for-now"] = moved("/new", 302)
    other.pages("/", "/new", "/new?a=1&copy;=2", "/new/a)b'c%22d%3Ce%3E%7B%7Bf%7D%7D%60g%60*h*$i/j_")
    text = "".join(f"[a]({other.url(path)})\n" for path in [*moves, "/for-now"])
    text += f"({other.url('/old#top')}), {other.url('/hostile')}.\n"
    path = write_files(audit.folder, {"a.md": text}) / "a.md"
    assert audit("a.md", diff=True, soft_404="off", allow_private=True).out == ""
    run = audit.scrapy("linkcheck", url="a.md", fix=True, fix_redirects=True, soft_404="off", allow_private=True)
    escaped = "/new/a%29b%27c%22d%3Ce%3E%7B%7Bf%7D%7D%60g%60%2Ah%2A%24i/j%5F"
    assert (run.status, path.read_text()) == (0, text.replace("/old", "/new").replace("/hostile", escaped))


def test_files_that_are_left_alone(other, audit):
    link = '<a href="/About.html">a</a>'
    outside = write_files(audit.folder, {"outside.html": link}) / "outside.html"
    pages = {
        "index.html": f'{link}<a href="Index.html">b</a>',
        "about.html": "About",
        "edited.html": f'{link} <a href="{other.url("/slow")}">b</a>',
    }
    root = write_files(audit.folder / "www", pages)
    (root / "linked.html").symlink_to(outside)
    (root / "shared.html").hardlink_to(write_files(audit.folder, {"shared.html": link}) / "shared.html")

    def edit(_):
        (root / "edited.html").write_text(f"Edited {link}")
        return Say()

    other["/slow"] = edit
    report = linkaudit.audit(root, fix=True, soft_404="off", allow_private=True, config=os.devnull)
    assert sorted(report.summary.fixes.left_alone.values()) == [
        "it changed after the audit began",
        "it has another hard link, which would keep the old text",
        f"it is a link to a file outside {root}",
    ]
    assert [row.source_url for row in report.broken] == ["/edited.html", "/linked.html", "/shared.html"]
    assert (outside.read_text(), (root / "edited.html").read_text()) == (link, f"Edited {link}")
    assert (root / "index.html").read_text() == pages["index.html"].lower()


def test_options_that_cannot_work(audit):
    assert "fix needs source" in audit(fix=True).err
    assert "can't read nowhere" in audit(source="nowhere").err
    assert audit(source=".", diff=True, csv_out="-").status == 2
