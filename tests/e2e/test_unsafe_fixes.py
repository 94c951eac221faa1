"""What --fix takes as evidence without history, what needs --unsafe-fixes, and what is never edited."""

import pytest
from support.programs import write_files

PAGE = "# Guide\n\n## Tips for mentors\n\n## Setting up\n\n## Setting sail\n\n## Colours\n"


@pytest.mark.parametrize("is_unsafe", [False, True])
def test_evidence_and_guesses(audit, is_unsafe):
    safe = {
        "[Setting up](guide.md#install)": "[Setting up](guide.md#setting-up)",
        "[a](guide.md#mentor-tips)": "[a](guide.md#tips-for-mentors)",
        "[b](giude.md#Setting_Sail)": "[b](guide.md#setting-sail)",
        "[Guide.mdx](Guide.mdx)": "[guide.md](guide.md)",
    }
    guesses = {"[c](gide.md)": "[c](guide.md)", "[d](guide.md#colors)": "[d](guide.md#colours)"}
    never = ["[e](guide.md#setting)", "[Guide](guide.md#gone)", "[f](setup.md)", "[g](flags.md)", "[h](#install)"]
    others = {"guide.md": PAGE, "ja/setup.md": "", "v1/flags.md": "", "notes.md": "# Install"}
    root = write_files(audit.folder, {"a.md": "\n".join([*safe, *guesses, *never]), **others})
    audit(".", fix=True, **{"unsafe_fixes": True} if is_unsafe else {})
    expected = [*safe.values(), *(guesses.values() if is_unsafe else guesses), *never]
    assert (root / "a.md").read_text().split("\n") == expected


def test_links_to_one_missing_anchor_each_follow_their_own_text(audit):
    root = write_files(audit.folder, {"guide.md": PAGE + "[Setting up](#x) [Colours](#x) [more](#x)"})
    assert audit(".", fix=True).status == 1
    assert (root / "guide.md").read_text() == PAGE + "[Setting up](#setting-up) [Colours](#colours) [more](#x)"


def test_a_templates_anchor_and_a_forms_action_are_never_edited(audit):
    files = {
        "index.html": '<form action="Search.html"><input type=hidden name=a value=b></form>',
        "layout.html": '<a href="#Topics">Topics</a><h2 id=topics>Topics</h2>{{ body }}',
        "search.html": "Search",
    }
    root = write_files(audit.folder / "www", files)
    audit("www", fix=True, unsafe_fixes=True)
    assert {name: (root / name).read_text() for name in files} == files
