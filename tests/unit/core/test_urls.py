import pytest

from linkaudit.checks.anchors import fragments
from linkaudit.core import urls
from linkaudit.core.urls.addresses import AddressScope, scope_of
from linkaudit.core.urls.site import Site, is_same_site_origin


@pytest.mark.parametrize(
    ("href", "encoding", "expected"),
    [
        ("../x", "utf-8", "http://h/x"),
        (" \\a\tb c ", "utf-8", "http://h/ab%20c"),
        ("?q=é", "utf-8", "http://h/d/p?q=%C3%A9"),
        ("é?q=é€ж#é", "cp1252", "http://h/d/%C3%A9?q=%E9%80%26%231078%3B#%C3%A9"),
        ("//BÜCHER.example:80", "utf-8", "http://xn--bcher-kva.example/"),
        ("http://[bad", "utf-8", None),
    ],
)
def test_resolving(href, encoding, expected):
    assert urls.resolve(href, "http://h/d/p", encoding) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("example.org", "https://example.org/"),
        (" Example.org:8443/a#b ", "https://example.org:8443/a"),
        ("example.org/?next=http://x", "https://example.org/?next=http://x"),
        ("ftp://example.org", None),
    ],
)
def test_typed_addresses(typed, expected):
    assert urls.from_typed(typed) == expected


@pytest.mark.parametrize(
    ("url", "plain", "with_subdomains"),
    [
        ("http://example.org/a", True, True),
        ("https://www.example.org/", True, True),
        ("https://blog.example.org/", False, True),
        ("https://example.org:8443/", False, False),
        ("https://notexample.org/", False, False),
        ("https://example.org@evil.test/", False, False),
        ("mailto:a@example.org", False, False),
    ],
)
def test_the_site(url, plain, with_subdomains):
    assert (url in Site("https://www.example.org/start")) is plain
    assert (url in Site("https://www.example.org/start", subdomains=True)) is with_subdomains


@pytest.mark.parametrize(
    ("url", "typed", "expected"),
    [
        ("https://www.example.org/", "http://example.org/", True),
        ("http://example.org/", "https://example.org/", False),
        ("https://cdn.example.org/", "https://example.org/", False),
    ],
)
def test_twins(url, typed, expected):
    assert is_same_site_origin(url, typed) is expected


@pytest.mark.parametrize(
    ("fragment", "anchor"),
    [("", ""), ("TOP", ""), ("/route", ""), ("!route", ""), (":~:text=a", ""), ("a:~:text=b", "a"), ("topic", "topic")],
)
def test_what_is_an_anchor(fragment, anchor):
    assert fragments.anchor_in(fragment) == anchor


@pytest.mark.parametrize(
    ("scope", "addresses"),
    [
        (AddressScope.PUBLIC, "93.184.216.34 2606:4700::1"),
        (
            AddressScope.PRIVATE,
            "127.0.0.1 10.1.2.3 192.168.0.1 100.64.0.1 0.0.0.0 ::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1",
        ),
        (AddressScope.LINK_LOCAL, "169.254.169.254 fe80::1 ::ffff:169.254.169.254 fd00:ec2::254"),
    ],
)
def test_the_scope_of_an_address(scope, addresses):
    assert {scope_of(address) for address in addresses.split()} == {scope}
