import pytest

from linkaudit.parsers.markdown.slugs import slugs_of
from linkaudit.suggest.anchors import Anchors
from linkaudit.suggest.hrefs import with_its_scheme
from linkaudit.suggest.pages import PageFinder, nearest
from linkaudit.suggest.sections import sections_in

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
        ("/docs/instal.html?x=1", "/docs/install.html"),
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
    guess = PageFinder(WORKING, [dead]).find(dead)
    assert (guess and guess.address) == expected


def test_a_section_that_moved_and_a_page_that_was_deleted_from_it():
    dead = ["/guide/one.php", "/guide/two.php", "/guide/usage.php", "/guide/install.php"]
    guesses = map(PageFinder(WORKING, dead).find, dead)
    moved = ["/manual/one.html", "/manual/two.html", "/manual/usage.html", None]
    assert [guess and guess.address for guess in guesses] == moved


def test_whole_urls():
    finder = PageFinder(["https://a.example/docs/install/", "https://a.example/fr/usage/"], [])
    assert finder.find("https://a.example/docs/Install.html") == ("https://a.example/docs/install/", True)
    assert finder.find("https://a.example/guide/install") == ("https://a.example/docs/install/", False)
    assert finder.find("https://a.example/docs/usage/") is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("css-minify", "buildcssminify"),
        ("assertions", "expect-assertions"),
        ("how-caching-works.html", "how-does-caching-work"),
        ("clientsend", "clientsendbody"),
        ("caching", None),
    ],
)
def test_anchors_by_their_words(name, expected):
    headings = [
        "build.cssMinify",
        "Client.send(body)",
        "expect assertions",
        "hasAssertions",
        "How does caching work",
        "How does caching work in CI",
    ]
    sections = sections_in("".join(f"## {heading}\n" for heading in headings))
    match = Anchors(set(slugs_of(headings, "github")), sections).by_words(name, "", ())
    assert (match and match.address) == expected


def test_anchors():
    anchors = Anchors({"Getting_Started", "options", "step-1", "v1-12", "cat", "car"})
    assert [anchors.respelled(name) for name in ("getting-started", "v11-2")] == ["Getting_Started", None]
    names = ("optoins", "option", "step-2", "cab")
    assert list(map(anchors.nearest, names)) == [("options", True), ("options", False), None, None]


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
        ("(https://example.org/a)", "https://example.org/a"),
        ('"http://example.org"', "http://example.org"),
        ("(https://example.org/a) b", None),
    ],
)
def test_a_missing_scheme(href, expected):
    assert with_its_scheme(href) == expected


def test_among_very_many_names_only_swapped_letters_are_found():
    names = {"install", *(f"page-{number}" for number in range(6000))}
    assert [nearest(name, names) for name in ("isntall", "instal")] == ["install", None]


def test_of_two_spellings_of_an_anchor_the_same_one_is_always_suggested():
    names = [f"Rule{letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    anchors = Anchors({*names, *map(str.lower, names)})
    assert [anchors.by_words("gone", name, ()).address for name in names] == names
