import random
import re

import pytest

from linkaudit.core.urls.patterns import parts_of, pattern_of


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("/docs/guide.html", None),
        ("/docs/3.11/v2/", None),
        ("/2024/05/a-post/", "/*/*/a-post/"),
        ("/page/7.html", "/page/*.html"),
        ("/thread-12-page-3.html", "/thread-*-page-*.html"),
        ("/day/2026-05-03", "/day/*"),
        ("/a%20b/html5/", None),
        ("/doc/Zk3mQ9xLp2Rt7VbN", "/doc/**"),
        ("/list?sort=name&page=2", "/list?sort=*&page=*"),
        ("/?p=tool;a=log", "/?p=*;a=*"),
        ("/list?12345", "/list?*"),
        ("/repo/commit/891a56a7b3c7047ebb27/src/a.py", "/repo/commit/**"),
    ],
)
def test_the_pattern_of_a_url(path, label):
    pattern = pattern_of(f"https://example.org{path}")
    assert (pattern and pattern.label) == label


def test_the_regex_of_a_pattern_matches_its_urls():
    generator = random.Random(1)
    parts = ["/a", "/12", "/x.y", "/(b)", "/0123456789abcdef", "/*", "?", "&", ";", "q=1", "a[]=$", "+"]
    for _ in range(2000):
        url = "https://example.org/" + "".join(generator.choices(parts, k=generator.randint(1, 6)))
        if (pattern := pattern_of(url)) and not url.endswith("?"):
            assert re.search(pattern.regex, url), url


def test_the_parts_of_a_url():
    url = "https://example.org/a/12/?x=1&flag&y=b"
    parts = list(parts_of(url))
    assert [(part.name, part.value, part.has_id) for part in parts] == [
        *((None, "a", False), (None, "12", True)),
        *(("x", "1", True), ("", "flag", False), ("y", "b", False)),
    ]
    assert [part.replaced(url, "_").removeprefix("https://example.org") for part in parts[1:4]] == [
        *("/a/_/?x=1&flag&y=b", "/a/12/?x=_&flag&y=b", "/a/12/?x=1&_&y=b")
    ]
