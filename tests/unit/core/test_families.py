import random
import re

import pytest

from linkaudit.core.families import family_of


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("/docs/guide.html", None),
        ("/docs/3.11/v2/", None),
        ("/2024/05/a-post/", "/*/*/a-post/"),
        ("/page/7.html", "/page/*.html"),
        ("/list?sort=name&page=2", "/list?sort=*&page=*"),
        ("/?p=tool;a=log", "/?p=*;a=*"),
        ("/list?12345", "/list?*"),
        ("/repo/commit/891a56a7b3c7047ebb27/src/a.py", "/repo/commit/**"),
    ],
)
def test_the_family_of_a_url(path, label):
    family = family_of(f"https://example.org{path}")
    assert (family and family.label) == label


def test_the_regex_of_a_family_matches_its_urls():
    generator = random.Random(1)
    parts = ["/a", "/12", "/x.y", "/(b)", "/0123456789abcdef", "/*", "?", "&", ";", "q=1", "a[]=$", "+"]
    for _ in range(2000):
        url = "https://example.org/" + "".join(generator.choices(parts, k=generator.randint(1, 6)))
        if (family := family_of(url)) and not url.endswith("?"):
            assert re.search(family.regex, url), url
