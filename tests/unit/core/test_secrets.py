import random
import string

import pytest

from linkaudit.core.secrets import Secrets, looks_random


@pytest.mark.parametrize(
    "text",
    ["TaskFileViewController", "Report2024", "python3-web2py-v2", "HTMLParserForXMLFiles", "1798329600", "iso8859"],
)
def test_names_are_not_random(text):
    assert not looks_random(text)


@pytest.mark.parametrize(
    ("letters", "length", "share"),
    [
        ("0123456789abcdef", 10, 0.98),
        ("0123456789abcdef", 32, 1),
        (string.ascii_letters + string.digits + "-_", 43, 0.995),
        (string.ascii_lowercase + string.digits, 26, 0.97),
        (string.ascii_letters + string.digits, 10, 0.94),
    ],
)
def test_generated_values_are(letters, length, share):
    generator = random.Random(1)
    assert sum(looks_random("".join(generator.choices(letters, k=length))) for _ in range(1000)) >= 1000 * share


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/a?sid=k3j9x7q2m5v8b1n4&b=1#c", "/a?b=1#c"),
        ("/a;jsessionid=k3j9x7q2m5v8b1n4?b=1", "/a?b=1"),
        ("/a?b=1&app=k3j9x7q2m5v8b1n4", "/a?b=1"),
        ("/a?key=k3j9x7q2m5v8b1n4", "/a?key=~redacted~"),
        ("/a?u=%2Fb%3Fsid%3Dk3j9x7q2m5v8b1n4", "/a?u=%2Fb%3Fsid%3D~redacted~"),
    ],
)
def test_a_given_cookie_is_removed_however_many_the_site_sets(text, expected):
    secrets, generator = Secrets(), random.Random(1)
    secrets.add("App", "k3j9x7q2m5v8b1n4", is_secret=True, is_given=True)
    for _ in range(1000):
        secrets.add("other", generator.randbytes(16).hex(), is_secret=True)
    assert secrets.redacted(text) == expected
