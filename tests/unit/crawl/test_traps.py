import pytest

from linkaudit.crawl.novelty import year_in
from linkaudit.crawl.traps import trap_in


@pytest.mark.parametrize(
    ("path", "depth", "is_trap"),
    [
        ("/a/b/a/b/a/b/a/b", 4, True),
        ("/docs/docs/docs/x", 3, False),
        ("/tiles/1/1/1/1/1", 3, False),
        ("/archive/1860/03", 3, False),
        ("/page/4000", 4000, False),
        ("/page/6000", 6000, True),
    ],
)
def test_traps_by_url(path, depth, is_trap):
    assert bool(trap_in(f"https://example.org{path}", depth)) is is_trap


@pytest.mark.parametrize(
    ("path", "year"),
    [
        ("/events/2041/03", 2041),
        ("/calendar?year=1960&month=2", 1960),
        ("/calendar?date=20310405", 2031),
        ("/calendar/view.php?view=month&time=2300000000", 2042),
        ("/thread/4711/2", None),
        ("/item?id=2031", None),
    ],
)
def test_the_year_in_a_url(path, year):
    assert year_in(f"https://example.org{path}") == year
