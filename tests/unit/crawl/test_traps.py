import pytest

from linkaudit.crawl.traps import trap_in


@pytest.mark.parametrize(
    ("path", "depth", "is_trap"),
    [
        ("/a/b/a/b/a/b/a/b", 4, True),
        ("/docs/docs/docs/x", 3, False),
        ("/tiles/1/1/1/1/1", 3, False),
        ("/events/2041/03", 100, True),
        ("/calendar?year=1960&month=2", 100, True),
        ("/calendar/view.php?view=month&time=2300000000", 100, True),
        ("/calendar/view.php?view=month&time=1700000000", 100, False),
        ("/archive/1860/03", 3, False),
        ("/archive/2012/03", 200, False),
        ("/page/4000", 4000, False),
        ("/page/6000", 6000, True),
    ],
)
def test_traps_by_address(path, depth, is_trap):
    url = f"https://example.org{path}"
    assert bool(trap_in(url, url, depth, this_year=2026)) is is_trap


def test_an_id_that_looks_like_a_date_is_not_a_calendar():
    assert not trap_in("https://example.org/thread/4711/2", "https://example.org/list/30", 30, this_year=2026)
