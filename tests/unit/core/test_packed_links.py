import pytest

from linkaudit.core.models import Link
from linkaudit.core.packed_links import PackedLinks, unpacked
from linkaudit.core.text import lines_in


@pytest.mark.parametrize("count", [0, 1, 20_000, 45_001])
def test_links_come_back_whole_across_frames(count):
    links = [Link(f"/é{number}", 1 << 40, "a", number, "x") for number in range(count)]
    stored = PackedLinks.of(iter(links))
    assert (len(stored), list(stored), stored[-1:]) == (count, links, links[-1:])
    assert list(unpacked(stored.data, bytes(number % 3 == 0 for number in range(count)))) == links[::3]


@pytest.mark.parametrize(
    ("text", "lines"),
    [("", []), ("a", ["a"]), ("a\r\n\nb\rc\n", ["a\r\n", "\n", "b\r", "c\n"]), ("a\x0cb", ["a\x0cb"])],
)
def test_lines(text, lines):
    assert list(lines_in(text)) == lines
