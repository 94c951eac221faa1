import pytest

from linkaudit.options.ignore_table import IgnoreEntry

HOME = "https://a.example/"


@pytest.mark.parametrize(
    ("text", "matching", "others"),
    [
        ("https://a.example/page", ["/page", "/page#top"], ["/page-2", "/page/2", "/page?2"]),
        (" HTTPS://A.example/a b ", ["/a%20b"], ["/a"]),
        ("/page", ["/page"], ["/old/page", "https://b.example/page"]),
        ("/page#top", ["/page#top"], ["/page", "/page#top-2"]),
        ("/old/", ["/old/", "/old/a/b"], ["/older"]),
        ("https://a.example/", ["/"], ["/page"]),
        ("https://b.example", ["https://b.example/", "https://b.example/a"], ["https://b.example.org/"]),
        ("/a.php?b=(1)+[c]&d=A|B", ["/a.php?b=(1)+[c]&d=A|B"], ["/B", "/aXphp?b=(1)+[c]&d=A|B"]),
        ("/files/*.pdf", ["/files/a/b.pdf"], ["/files/a.pdf.html"]),
        ("/café", ["/caf%C3%A9"], ["/caf"]),
        ("/cafe\u0301", ["/caf%C3%A9", "/cafe%CC%81"], ["/cafe"]),
        ("/caf%c3%a9", ["/caf%C3%A9"], []),
        ("https://пример.рф/да", ["https://xn--e1afmkfd.xn--p1ai/%D0%B4%D0%B0"], []),
        ("http://exa mple", ["http://exa mple"], []),
        (r"/\d+$", ["/a/12"], ["/12/a"]),
        ("/(a|b)/", ["/x/b/c"], ["/c/"]),
        ("^/old", ["/older"], ["/a/old", "https://b.example/old"]),
        ("b.example", ["https://www.b.example/a"], ["/b"]),
        ("%D0%B4", ["/%D0%B4%D0%B0"], ["/a"]),
    ],
)
def test_an_address_matches_itself_and_a_regex_matches_anywhere(text, matching, others):
    matcher = IgnoreEntry.parse({"url": text, "reason": "why"}).url
    addresses = {one: HOME + one[1:] if one.startswith("/") else one for one in matching + others}
    found = [one for one, url in addresses.items() if matcher.matches(url, HOME if url.startswith(HOME) else None)]
    assert found == matching
