"""The index never hides a regex that matches."""

import random
import re

from linkaudit.core.regex_index import RegexIndex

PIECES = [
    "abab/ba",
    "b/a",
    "a",
    "/",
    r"\.",
    ".",
    ".*",
    "a?",
    "b{0}",
    "(ab|b/)",
    "[ab]",
    "|",
    r"\w",
    "(?i:AB)",
    "^",
    "$",
]


def test_candidates_include_every_match_in_order():
    rng = random.Random(1)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 5))) for _ in range(300)] + ["(?i)ABAB/BA", "(?x) a b / # c"]
    patterns = list(map(re.compile, texts))
    index = RegexIndex((pattern, pattern) for pattern in patterns)
    for text in ("".join(rng.choices([*PIECES[:4], "."], k=rng.randint(0, 6))) for _ in range(300)):
        assert [one for one in index.candidates(text) if one.search(text)] == [
            one for one in patterns if one.search(text)
        ]


def test_few_of_many_addresses_are_candidates():
    index = RegexIndex((re.compile(rf"^https://a\.org/page-{number}/"), number) for number in range(2000))
    candidates = index.candidates("https://a.org/page-1234/x")
    assert (1234 in candidates, len(candidates) < 50) == (True, True)
