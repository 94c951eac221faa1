"""Which addresses are examples."""

import pytest

from linkaudit.checks.examples import has_blank, kind_of_name


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("documentation", "example.com www.example.org. a.b.example.net docs.example a.invalid"),
        ("private", "intranet my-host a.test printer.local a.b.internal nas.home.arpa"),
        (None, "myexample.com example.co.uk example.com.au test.org localhost https http www ::1 127.0.0.1"),
    ],
)
def test_names(kind, names):
    assert {name: kind_of_name(name) for name in names.split()} == dict.fromkeys(names.split(), kind)


BLANKS = (
    "${HOST}/a $HOST/a <host>:1/ a.org:port/a a.org/%3Cid%3E a.org/{{%20name%20}} a.org/[user]/b a.org/?k=YOUR_API_KEY"
)
BLANKS += (
    " a.org/your-username/b yourdomain.com/ my-bucket.s3.org/ a.org/YOUR_GITHUB_USERNAME a.org/a/... a.org/?a=%TOKEN%"
)
REAL = "a.org/know-your-user a.org/your-first-app-in-go a.org/?a[b]=1 a.org/$value a.org/myaccount a.org/%E2%82%AC"
REAL += ' a.org/compare/a...b a.org/?q={"a":1} [::1]/a a.org/wiki/Set_(a) a.org/my-name-is-earl'


def test_blanks():
    assert [one for one in f"{BLANKS} {REAL}".split() if has_blank(f"https://{one}")] == BLANKS.split()
