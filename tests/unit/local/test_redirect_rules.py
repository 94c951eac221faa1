import pytest

from linkaudit.local.redirect_rules import RedirectRules

SITE = "https://site.example"


@pytest.mark.parametrize(
    ("rules", "path", "has_file", "expected"),
    [
        ("/a /b", "/a/", False, (301, "/b")),
        ("/a/ /b 302", "/a?x=1", False, (302, "/b?x=1")),
        ("/a /b?y=2#c", "/a?x=1", False, (301, "/b?y=2#c")),
        ("/a /b", "/A", False, None),
        ("/a /b", "/a", True, None),
        ("/a /b 301!", "/a", True, (301, "/b")),
        ("/a /a/", "/a/", False, None),
        ("/é /b", "/%C3%A9", False, (301, "/b")),
        ("/a/* /b/:splat", "/a", False, (301, "/b/")),
        ("/a/* /b/:splat", "/a/c/d/", False, (301, "/b/c/d/")),
        ("/a/* /b/:splat", "/ab", False, None),
        ("/*.php /:splat.html", "/c/d.php", False, (301, "/c/d.html")),
        ("/:y/:slug /p/:slug-:y", "/2020/hi", False, (301, "/p/hi-2020")),
        ("/:y/:slug /p", "/2020/hi/more", False, None),
        ("/:a/:a /:a", "/x/y", False, (301, "/x")),
        ("/* /first\n/a /second", "/a", False, (301, "/first")),
        ("/s id=:id /item/:id", "/s?id=7", False, (301, "/item/7")),
        ("/s id=:id /item/:id", "/s?id=7&x=1", False, None),
        ("/s id=1 /one", "/s?id=2", False, None),
        ("/a /de 302! Language=de", "/a", True, None),
        ("/a /de 302 Language=de\n/a /en", "/a", False, (301, "/en")),
        ("/a /de 302 Country=de", "/a", False, (302, "/de")),
        ("/a/* 200! Role=admin\n/a/* /login 401!", "/a/b", True, (200, "/a/b")),
        ("http://site.example/* https://site.example/:splat 301!", "/a", True, None),
        ("https://site.example/a /b", "/a", False, (301, "/b")),
        ("/a\n#/a /b\n/*/* /b", "/a", False, None),
        ("/a b.html\n/a other.example/b\n/a /b permanent\n/a /b Country=de\n/a 200\n/* 404", "/a", False, None),
        ("a /b", "/a", False, (301, "/b")),
        ("/:post-id /p/:post-id", "/7", False, (301, "/p/7")),
        ("/:id/:idx /:id_a/:idx", "/1/2", False, (301, "/1_a/2")),
        ("/a/* /b/:splat_old", "/a/c", False, (301, "/b/c_old")),
    ],
)
def test_the_rule_for_a_path(rules, path, has_file, expected):
    assert RedirectRules(rules).match(SITE + path, has_file) == (expected and (expected[0], SITE + expected[1]))
