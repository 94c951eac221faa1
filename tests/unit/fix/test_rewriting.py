"""The form of a fixed address, and which redirects are followed."""

import pytest

from linkaudit.core import urls
from linkaudit.fix.files import Mention, SourceFile, syntax_of
from linkaudit.fix.fixes import may_replace
from linkaudit.fix.rewriting import OldLink, rewritten

SITE = "https://site.example"


@pytest.mark.parametrize(
    ("name", "text", "href", "new", "source", "expected"),
    [
        ("a/p.md", "[x](old.md#b)", "old.md#b", "/c/new/", "c/new/index.md", "../c/new/index.md#b"),
        ("a/p.md", "[x](./old.md)", "../old.html", "/a/new.html", "a/new.md", "./new.md"),
        ("a/p.md", "[x](new.md)", "new.md", "/a/new/", "a/new.md", "../new/"),  # the generator left a good name alone
        ("a/p.md", "[x](/a/old.md)", "/v1/a/old.html", "/v1/c/new.html", "c/new.md", "/c/new.md"),
        ("a/p.md", "[x](/old/)", "/v1/old/", "/v2/new/", None, None),
        ("a/p.md", "[x](old)", "old", "/a/p/c:d", None, "./c:d"),
        ("a/p.md", "[x](/old)", "/old", "//other.example/", None, None),
        ("a/p.md", "[x](/old)", "/old", "/caf%C3%A9%20(1)%E2%80%AE", None, "/café%20%281%29%E2%80%AE"),
        ("p.html", "<a href=/old>x</a>", "/old", "/caf%C3%A9?a&b", None, "/caf%C3%A9?a&amp;b"),
        ("p.rst", "`x </old>`_", "/old", "/new_", None, "/new%5F"),
        ("p.yml", "x: old/", "old/", "/a/p/new/", None, None),
        ("p.yml", "x: a/old.md", "../../a/old.md", "/c/new/", "c/new.md", "c/new.md"),
    ],
)
def test_the_authors_form(tmp_path, name, text, href, new, source, expected):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    file, page = SourceFile(path, syntax_of(name), is_built=True, generator=None), f"{SITE}/a/p/"
    mention = Mention(file, file.source.links[0], is_shared=file.syntax == "config")
    old = OldLink(href, page, urls.resolve(href, page))
    assert rewritten(mention, old, SITE + new, None, source and tmp_path / source) == expected


@pytest.mark.parametrize(
    ("url", "new_url", "expected"),
    [
        ("http://a.example/guide", "https://b.example/manual", True),
        ("https://a.example/v2", "https://b.example/v2/", True),
        ("http://a.example/", "https://a.example/", True),
        ("https://a.example/guide", "http://a.example/manual", False),
        ("https://dx.doi.org/abc", "https://b.example/paper", False),
        ("https://bit.ly/guide", "https://b.example/guide", False),
        ("https://a.example/x7Yq2", "https://b.example/guide", False),
        ("https://a.example/en/stable/a", "https://a.example/en/3.1/a", False),
        ("https://img.shields.io/a/b", "https://img.shields.io/c/b", False),
    ],
)
def test_redirects(url, new_url, expected):
    assert may_replace(url, new_url) == expected
