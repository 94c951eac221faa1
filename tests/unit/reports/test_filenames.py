import random
from pathlib import PurePosixPath

import pytest

from linkaudit.core import urls
from linkaudit.reports.pages import file_name

HOME = "https://example.org/"


@pytest.mark.parametrize(
    ("path", "name"), [("", "index.md"), ("docs/", "docs/index.md"), ("docs/a.html", "docs/a.html.md")]
)
def test_names_mirror_urls(path, name):
    assert file_name(HOME + path, HOME) == name


@pytest.mark.parametrize("seed", range(3))
def test_names_never_collide_or_escape(seed):
    generator = random.Random(seed)
    pieces = [
        "a",
        "A",
        "/",
        "/",
        "index",
        ".md",
        "?",
        "%2F",
        "%2e%2e%2f",
        "é",
        "É",
        "con",
        "~",
        ".",
        " ",
        "x" * 200,
        "%00",
        "%5C",
    ]
    starts = [HOME, HOME, "http://example.org/", "https://www.example.org/"]
    addresses = {
        urls.resolve(generator.choice(starts) + "".join(generator.choices(pieces, k=generator.randrange(7))), HOME)
        for _ in range(3000)
    }
    names = [PurePosixPath(file_name(url, HOME).casefold()) for url in addresses]
    assert len(set(names)) == len(addresses)
    assert not set(names) & {parent for name in names for parent in name.parents}
    assert not any(
        name.is_absolute() or ".." in name.parts or max(len(part.encode()) for part in name.parts) > 255
        for name in names
    )
