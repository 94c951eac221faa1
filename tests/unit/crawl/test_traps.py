import pytest

from linkaudit.crawl.scope.traps import trap_in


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
