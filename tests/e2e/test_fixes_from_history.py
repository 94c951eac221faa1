"""--fix follows files and headings through git's history."""

import os

import pytest
from support.programs import program, write_files
from support.repositories import commit, git

CATS = "Cats sleep for most of the day.\nThey hunt at dawn and at dusk.\nThey drink little.\n"
DOGS = "Dogs need a walk every morning.\nThey bark at the postman.\n"


def fixed(audit, name="README.md", start=".", **options):
    audit(start, fix=True, skip_external=True, **options)
    return (audit.folder / name).read_text()


@pytest.mark.parametrize("last_step", [[], ["add -A"], ["add -A", "commit -qm last"]])
def test_a_file_is_followed_through_its_renames(audit, last_step):
    readme = "[Cats](a/cats.md#food) [`cats.md`](a/cats.md) [a/cats.md](./a/cats.md) ![x](a/cat.png)"
    root = commit(audit.folder, {"README.md": readme, "a/cats.md": f"{CATS}\n## Food\n", "a/cat.png": "1"})
    git(root, "mv a/cats.md felines.md", "commit -qm rename")
    (root / "felines.md").unlink()
    (root / "a/cat.png").rename(root / "lion.png")
    write_files(root, {"b/lions.md": "# Lions\n\n" + CATS.replace("\n", " ") + "\n\n## Food\n"})
    git(root, *last_step)
    assert fixed(audit) == "[Cats](b/lions.md#food) [`lions.md`](b/lions.md) [b/lions.md](./b/lions.md) ![x](lion.png)"


def test_a_heading_is_followed_through_edits_and_into_another_file(audit):
    def page(first, second):
        return f"# Pets\n\n## {first}\n\n{CATS}\n## {second}\n\n{DOGS}\n## Play\n\nString.\n"

    root = commit(audit.folder, {"README.md": "[a](pets.md#rest) [b](pets.md#walks)", "pets.md": page("Rest", "Walks")})
    commit(root, {"pets.md": page("Naps", "Outings")})
    commit(root, {"pets.md": f"# Pets\n\n## Naps\n\n{CATS}", "dogs.md": f"# Dogs\n\n## Exercise\n\n{DOGS}"})
    write_files(root, {"pets.md": f"# Pets\n\n## Daily habits\n\n{CATS}"})
    assert fixed(audit) == "[a](pets.md#daily-habits) [b](dogs.md#exercise)"


def test_a_moved_files_links_are_read_from_where_it_was(audit):
    files = {"a/page.md": f"[n](notes.md) [f](img/)\n\n{CATS}", "a/notes.md": "# A", "b/notes.md": "# B"}
    root = commit(audit.folder, files | {"a/img/README.md": DOGS})
    commit(root, {"a/page.md": None, "c/page.md": files["a/page.md"]})
    assert fixed(audit, "c/page.md").startswith("[n](../a/notes.md) [f](../a/img/)")


def test_what_was_deleted_is_no_typo_even_for_unsafe_fixes(audit):
    readme = "[a](async.md) [b](form.md) [c](db.md#mysql)"
    kept = {"README.md": readme, "sync.md": "# Sync", "from.md": "# From"}
    root = commit(audit.folder, kept | {"async.md": CATS, "form.md": DOGS, "db.md": f"# Db\n\n## MySQL\n\n{CATS}"})
    commit(root, {"async.md": None, "form.md": None, "db.md": "# Db\n\n## MSSQL\n\nIt needs a licence.\n"})
    assert fixed(audit, unsafe_fixes=True) == readme


def command(name, purpose):
    options = "Options that every command takes: the address of the server, the name of the user, the level of logs."
    return f"## {name}\n\n{purpose}\n\n{options}\n\n"


@pytest.mark.parametrize("in_one_file", [True, False])
@pytest.mark.parametrize(("purpose", "is_renamed"), [("Lists all of the cats.", True), ("Walks a dog.", False)])
def test_text_from_a_template_is_no_sign_of_a_rename(audit, in_one_file, purpose, is_renamed):
    def files(name, text):
        texts = {"add": "Adds a pet.", name: text, "wash": "Washes a pet."}
        pages = {f"cli/{one}.md": command(one, texts[one]) for one in texts}
        return {"cli.md": "".join(pages.values())} if in_one_file else {"cli/list.md": None} | pages

    link = "[How](cli.md#{})" if in_one_file else "[How](cli/{}.md)"
    root = commit(audit.folder, {"README.md": link.format("list")} | files("list", "Lists all of the cats."))
    commit(root, files("show", purpose))
    assert fixed(audit) == link.format("show" if is_renamed else "list")


def test_an_entry_with_no_text_of_its_own_is_not_the_one_that_took_its_place(audit):
    root = commit(audit.folder, {"README.md": "[How](cli.md#list)", "cli.md": command("list", "") + command("add", "")})
    commit(root, {"cli.md": command("walk", "") + command("add", "")})
    assert fixed(audit) == "[How](cli.md#list)"


def test_a_renamed_page_is_preferred_to_its_archived_copy(audit):
    root = commit(audit.folder, {"docs/intro.md": "[a](flags.md)", "docs/flags.md": CATS})
    commit(root, {"docs/flags.md": None, "docs/switches.md": CATS, "versioned/v1/flags.md": CATS})
    assert fixed(audit, "docs/intro.md") == "[a](switches.md)"


def test_a_path_that_never_existed_may_start_in_the_wrong_folder(audit):
    page = "[a](docs/api.md) [b](cli.md) [c](setup.md) [d](CHANGELOG.md) [e](other.md)"
    others = ["docs/api.md", "docs/guide/tools/cli.md", "docs/guide/ja/setup.md", "CHANGELOG.md", "pkg/b/other.md"]
    commit(audit.folder, {"docs/guide/page.md": page, **dict.fromkeys(others, "# A")})
    assert fixed(audit, "docs/guide/page.md") == page.replace("docs/api", "../api").replace("cli", "tools/cli")


def test_a_folder_a_copy_and_a_page_that_became_a_section(audit):
    readme = "[a](img/) [b](cats.md) [c](dogs.md) [d](pets.md#fish) [e](packages/a/cats.md)"
    fish = "Fish\n\nFish need clean water, and a little food each day.\n"
    files = {
        "img/a.png": "1",
        "img/b.png": "2",
        "cats.md": CATS,
        "dogs.md": f"# Dogs\n\n{DOGS}",
        "walks.md": "# Walks\n",
    }
    root = commit(
        audit.folder,
        {"README.md": readme, "pets.md": f"# Pets\n\n## {fish}", "packages/a/cats.md": "Purr " * 9} | files,
    )
    commit(
        root,
        {
            "lions.md": CATS,
            "packages/b/cats.md": "Purr " * 9,
            "dogs.md": None,
            "walks.md": f"# Walks\n\n## Dogs\n\n{DOGS}",
        },
    )
    commit(
        root,
        dict.fromkeys(["img/a.png", "img/b.png", "cats.md", "packages/a/cats.md"])
        | {"art/a.png": "1", "art/b.png": "2"},
    )
    commit(
        root, {"walks.md": "# Walks\n", "wolves.md": f"# Dogs\n\n{DOGS}", "pets.md": "# Pets\n", "fish.md": f"# {fish}"}
    )
    (root / "img").rmdir()
    assert (
        fixed(audit, unsafe_fixes=True) == "[a](art/) [b](lions.md) [c](wolves.md) [d](fish.md) [e](packages/a/cats.md)"
    )


@pytest.mark.parametrize(("copy", "text"), [("cats.korean.md", CATS), ("dogs.md", DOGS)], ids=["language", "text"])
def test_a_copy_that_became_another_page_is_no_fix(audit, copy, text):
    root = commit(audit.folder, {"README.md": "[a](cats.md)", "cats.md": CATS})
    commit(root, {copy: CATS})
    commit(root, {copy: text, "cats.md": None})
    assert fixed(audit) == "[a](cats.md)"


def test_more_evidence_for_a_name_that_never_existed(audit):
    edits = {
        "[a](food.md#dry-food)": "[a](../cats/food.md#dry-food)",
        "[b](litter-box.md)": "[b](../cats/litter-box.md)",
        "[grooming](../cats/groming.md)": "[grooming](../cats/grooming.md)",
        "[c](../cats/food.fr.md#wet-food)": "[c](../cats/food.fr.md#pâtée)",
    }
    never = ["[d](food.md)", "[e](../cats/groming.md)", "[f](flea-collar.md#size)", "[g](../cats/food.de.md#wet-food)"]
    files = {
        "docs/cats/food.md": "# Food\n## Dry food\n## Wet food\n",
        "docs/cats/food.fr.md": "# Repas\n## Croquettes\n## Pâtée\n",
        "docs/cats/food.de.md": "# Futter\n## Trocken\n### Marken\n",
        "docs/shop/flea-collar.md": "# Size",
    }
    others = ["docs/dogs/food.md", "docs/cats/litter-box.md", "docs/cats/grooming.md", "docs/shop/package.json"]
    commit(audit.folder, {"docs/faq/a.md": "\n".join([*edits, *never])} | files | dict.fromkeys(others, "# A"))
    assert fixed(audit, "docs/faq/a.md").split("\n") == [*edits.values(), *never]


def test_the_history_of_a_builds_source(audit):
    root = commit(audit.folder, {"docs/index.md": "# Home\n\n[Cats](cats.md)\n", "docs/cats.md": f"# Cats\n\n{CATS}"})
    git(root, "mv docs/cats.md docs/lions.md")
    built = {"index.html": '<h1>Home</h1><a href="cats.md">Cats</a>', "lions/index.html": "<h1>Cats</h1>"}
    write_files(root / "site", built)
    assert fixed(audit, "docs/index.md", "site", source=".") == "# Home\n\n[Cats](lions.md)\n"


def test_a_shallow_clone_gets_a_hint(audit):
    origin = commit(write_files(audit.folder / "origin", {"README.md": "[a](cats.md)", "cats.md": CATS}))
    commit(origin, {"cats.md": None, "lions.md": CATS})
    git(audit.folder, f"clone -q --depth 1 {origin.as_uri()} clone")
    assert "Try a full clone" in audit("clone").out
    assert "Try a full clone" not in audit("origin").out


def test_git_runs_a_few_times_and_none_of_the_repositorys_programs(audit):
    root, log = audit.folder / "project", audit.folder / "log"
    pages = {f"-{number} $(x).md": f"# Old {number}\n\n{CATS}Number {number}" for number in range(30)}
    readme = "".join(f"[a](<./{name}#old-{number}>)\n" for number, name in enumerate(pages))
    commit(write_files(root, pages | {"README.md": readme, ".gitattributes": "* filter=x diff=x"}))
    commit(root, dict.fromkeys(pages) | {f"new/{name}": text.replace("Old", "New") for name, text in pages.items()})
    scripts = {"bin/git": f'echo git >> {log}\nexec {program("git")} "$@"', "bin/theirs": f"echo theirs >> {log}"}
    for name, script in scripts.items():
        (write_files(audit.folder, {name: f"#!/bin/sh\n{script}\n"}) / name).chmod(0o755)
    keys = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command filter.x.clean filter.x.smudge"
    git(root, *(f"config {key} {audit.folder}/bin/theirs" for key in keys.split()))
    write_files(root, {"README.md": readme.replace("[a]", "[b]")})
    run = audit("project", fix=True, env={"PATH": f"{audit.folder}/bin:{os.environ['PATH']}"})
    assert (run.status, "/new/-7 " in (root / "README.md").read_text()) == (0, True)
    assert set(log.read_text().split()) == {"git"}
    assert len(log.read_text().split()) < 10


def test_a_section_follows_its_text_and_not_the_heading_that_took_its_place(audit):
    rest = "Every animal needs a vet.\n\n## Prices\n\nAsk us.\n"
    root = commit(audit.folder, {"README.md": "[a](pets.md#dogs)", "pets.md": f"# Pets\n\n## Dogs\n\n{DOGS}\n\n{rest}"})
    commit(root, {"pets.md": f"# Pets\n\n## Health\n\n{rest}", "walks.md": f"# Walks\n\n## Hounds\n\n{DOGS}"})
    assert audit(".").found("suggestion") == {"/pets.md#dogs": "/walks.md#hounds"}


@pytest.mark.parametrize(
    ("config", "folder", "old", "new"),
    [
        ("docusaurus.config.js", "docs", "/docs/pets/cats#food", "/docs/zoo/lions#food"),
        ("docusaurus.config.js", "docs", "./pets/cats", "./zoo/lions"),
        (".vitepress/config.ts", ".", "/pets/cats.html", "/zoo/lions.html"),
        (".vitepress/config.ts", ".", "/pets/cats/#food", "/zoo/lions/#food"),
        (".vitepress/config.ts", ".", "./pets/cats.md", "./zoo/lions.md"),
        ("astro.config.mjs", "src/content/docs", "/pets/cats/", "/zoo/lions/"),
    ],
)
def test_a_route_stays_a_route(audit, config, folder, old, new):
    page, cats = f"{folder}/intro.md", f"{CATS}\n## Food\n"
    files = {config: "", page: f"[a]({old})", f"{folder}/pets/dogs.md": DOGS, f"{folder}/pets/cats.md": cats}
    commit(commit(audit.folder, files), {f"{folder}/pets/cats.md": None, f"{folder}/zoo/lions.md": cats})
    assert fixed(audit, page) == f"[a]({new})"


def test_a_page_that_says_where_it_moved_is_not_linked_to_itself(audit):
    moved = "It is now [here](manual/index.html)."
    commit(audit.folder, {"manual.md": moved, "README.md": "[Manual](manual/index.html)"})
    assert (fixed(audit, "manual.md"), fixed(audit)) == (moved, "[Manual](manual.md)")
