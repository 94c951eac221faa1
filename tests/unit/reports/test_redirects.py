from linkaudit.core.rows import Row
from linkaudit.core.urls.site import Site
from linkaudit.reports.formats.redirects import moves_in, rules


def moves(*pairs):
    rows = [
        Row("", f"http://h{old}", 404, "", "broken", "http_status", old, "", "a", 1, 1, None, new) for old, new in pairs
    ]
    return moves_in(rows, Site("http://h/"))


def test_rules_in_the_other_formats():
    found = moves(("/a%20b.c", "http://h/$1%20*:x"), ("/dir", "http://h/dir/"))
    assert list(rules(found, "apache"))[1:] == [
        r"RewriteRule ^/?a\x20b\.c$ /\%241\%20\%2A\%3Ax [R=301,NE,L]",
        "RewriteRule ^/?dir$ /dir/ [R=301,NE,L]",
    ]
    assert list(rules(found, "netlify"))[1:] == ["/a%20b.c /%241%20%2A%3Ax 301"]


def test_what_gets_no_rule():
    assert not moves(
        ("/new%0Aline", "http://h/a"),
        ("/away", "https://elsewhere.test/"),
        ("/open", "http://h//elsewhere.test/"),
        ("/anchor", "http://h/#anchor"),
        ("/two?a", "http://h/one"),
        ("/two?b", "http://h/other"),
    )
