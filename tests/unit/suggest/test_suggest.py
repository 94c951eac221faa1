import random

import pytest

from linkaudit.suggest.anchors import AnchorFinder, can_have_moved
from linkaudit.suggest.hrefs import with_its_scheme
from linkaudit.suggest.pages import PageFinder
from linkaudit.suggest.typos import Names

WORKING = """/ /about/ /about/index.html /docs/install.html /docs/usage.html /docs/role.html /docs/rule.html
/api/usage.html /manual/ /manual/one.html /manual/two.html /manual/usage.html /p/1234 /img/logo.webp
/files/My%20Report.pdf /find?q=a /find/""".split()


@pytest.mark.parametrize(
    ("dead", "expected"),
    [
        ("/About", "/about/"),
        ("/about/index.php", "/about/index.html"),
        ("/docs/install", "/docs/install.html"),
        ("/docs/install.html).", "/docs/install.html"),
        ("/docs/instal.html?x=1", "/docs/install.html?x=1"),
        ("/docs/isntall.htlm", "/docs/install.html"),
        ("/dcos/usage.html", "/docs/usage.html"),
        ("/old/install.html", "/docs/install.html"),
        ("/img/logo.png", "/img/logo.webp"),
        ("/files/my_report.PDF", "/files/My%20Report.pdf"),
        ("/docs/rale.html", None),
        ("/elsewhere/usage.html", None),
        ("/p/1235", None),
        ("/q/1234", None),
        ("/docs/install.pdf", None),
        ("/docs/install.html?gone=1", None),
        ("/find?q=b", None),
    ],
)
def test_pages(dead, expected):
    guess = PageFinder([dead], WORKING).guess(dead)
    assert (guess and guess.address) == expected


def test_a_section_that_moved_and_a_page_that_was_deleted_from_it():
    dead = ["/guide/one.php", "/guide/two.php", "/guide/usage.php", "/guide/", "/guide/install.php"]
    guesses = map(PageFinder(dead, WORKING).guess, dead)
    moved = ["/manual/one.html", "/manual/two.html", "/manual/usage.html", "/manual/", None]
    assert [guess and guess.address for guess in guesses] == moved


def test_anchors():
    finder = AnchorFinder(["Getting_Started", "options", "step-1", "cat", "car"])
    assert finder.respelled("getting-started") == "Getting_Started"
    assert [finder.nearest(name) for name in ("optoins", "step-2", "cab")] == ["options", None, None]
    assert [can_have_moved(name) for name in ("install", "index-19", "id5")] == [True, False, False]


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("www.example.org/a?b", "https://www.example.org/a?b"),
        ("example.co.uk", "https://example.co.uk"),
        ("http//example.org/", "http://example.org/"),
        ("me@example.org", "mailto:me@example.org"),
        ("readme.md", None),
        ("setup.py", None),
        ("www.example.html", None),
    ],
)
def test_a_missing_scheme(href, expected):
    assert with_its_scheme(href) == expected


@pytest.mark.parametrize("seed", range(3))
def test_one_typo_at_any_position_is_found_among_many_names(seed):
    generator = random.Random(seed)
    names = ["".join(generator.choices("abcdefghijklmnop", k=generator.randint(9, 14))) for _ in range(3000)]
    many = Names(names)
    for name in names[:40]:
        for at in range(len(name)):
            head, tail = name[:at], name[at:]
            typos = (head + tail[1:], f"{head}z{tail}", f"{head}z{tail[1:]}", head + tail[1::-1] + tail[2:])
            assert {many.nearest(typo) for typo in typos} == {name}
