import random
import string

from rapidfuzz.distance import OSA

from linkaudit.suggest.typos import Names


def test_many_names_with_a_long_prefix_give_what_comparing_each_would():
    rng = random.Random(3)
    names = [f"configuration-reference-{''.join(rng.choices(string.ascii_lowercase, k=7))}.png" for _ in range(2500)]
    index = Names(names)
    for name in rng.sample(names, 40):
        at = rng.randrange(len(name) - 1)
        typo = name[:at] + rng.choice(["", "_", name[at + 1] + name[at]]) + name[at + rng.choice([1, 2]) :]
        near = [other for other in names if OSA.distance(typo, other) <= 1]
        assert index.nearest(typo) == (near[0] if len(near) == 1 else None)
