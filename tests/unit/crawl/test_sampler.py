import random
import zlib

import pytest

from linkaudit.core.flags import LinkKind, Need
from linkaudit.core.models import FailureCode, FetchResult, PageFeatures
from linkaudit.crawl.scope import sampling
from linkaudit.crawl.scope.sampling import WAITING, is_sampled


def pages_read(crawl, start, page, seed=0, etag=None):
    """`page` returns the links and the words of a path. Responses come in a random order."""
    sampler, generator, read = crawl.sampler, random.Random(seed), []

    def link(path):
        is_new, is_page = not crawl.frontier.look_up(crawl.origin + path).id, ".pdf" not in path
        need = LinkKind.PAGE | (Need.CRAWL | Need.SAMPLED) * is_page
        known = crawl.require(path, need, refusal=WAITING if is_page else None)
        if is_new and is_page:
            sampler.add(known.url, known.id)
        return known.id

    link(start)
    while targets := crawl.take() or sampler.next_round() or crawl.take():
        for target in generator.sample(targets, len(targets)):
            if target.need & Need.SAMPLED:
                read += crawl.paths([target])
                links, words = page(read[-1])
                sampler.note_page(target, PageFeatures(vocabulary=words), set(map(link, links)))
            crawl.frontier.finish(target, FetchResult("GET", 200, etag=etag, served=-1))
    sampler.finish()
    assert crawl.targets.failed_with(FailureCode.WAITING) == []
    return sorted(read)


@pytest.mark.parametrize(
    ("shows", "count"),
    [
        (lambda number: ([], []), 60),
        (lambda number: ([], [1]), 61),
        (lambda number: ([f"/{number}.pdf"] * (number in (50, 110)), []), 171),
        (lambda number: ([f"/{number}.pdf"] * (number in (50, 111)), []), 111),
        (lambda number: ([], [min(number, 99)]), 400),
        (lambda number: ([f"/day/1/{number}"], []), 120),
    ],
    ids=["nothing", "one word", "files", "too long a gap", "a longer run after many finds", "empty pages of its own"],
)
def test_a_chain_is_read_until_a_long_run_shows_nothing_new(parts, shows, count):
    def page(path):
        if path.startswith("/day"):
            return [], []
        number = int(path.partition("=")[2])
        links, words = shows(number)
        return [f"/list?n={number + 1}", *links], words

    assert len(pages_read(parts(), "/list?n=0", page)) == count


@pytest.mark.parametrize(("etag", "count"), [(None, 60), ('"1"', 397)], ids=["calendar", "archive"])
def test_a_file_for_every_page_is_new_only_if_it_is_stored(parts, etag, count):
    def page(path):
        number = int(path.partition("=")[2])
        return [f"/list?n={number + 1}", *[f"/week-{number}.pdf"] * (number < 100)], []

    assert len(pages_read(parts(), "/list?n=0", page, etag=etag)) == count


def test_a_list_is_read_while_its_records_show_something_new(parts):
    def page(path):
        number = int(path.partition("=")[2])
        is_list = path.startswith("/list")
        return ([f"/list?n={number + 1}", f"/item?id={number}"], []) if is_list else ([], [min(number // 40, 5)])

    assert "/item?id=200" in pages_read(parts(), "/list?n=0", page)


def test_a_link_that_is_new_on_every_page_does_not_make_a_pattern_endless(parts, monkeypatch):
    def page(path):
        number = int(path.partition("=")[2])
        return [f"/list?n={number + 1}", f"/ad.pdf?r={number + 1000}"], []

    monkeypatch.setattr(sampling, "_QUERIES_COUNTED", 10)
    assert len(pages_read(parts(), "/list?n=0", page)) == 71


def test_the_order_of_responses_has_no_part_in_it(parts):
    def page(path):
        number = zlib.crc32(path.encode())
        links = [f"/{'ab'[step % 2]}?{'xyz'[step]}={number % 997}&k={step}" for step in range(3)]
        return links + [f"/{number % 7}.pdf"] * (number % 9 == 0), [number % 11]

    first, *others = (pages_read(parts(), "/a?x=1", page, seed) for seed in range(4))
    assert (others, 120 < len(first) < 1500) == ([first] * 3, True)


@pytest.mark.parametrize(
    ("path", "depth", "source", "expected"),
    [
        ("/about", 1, "/", False),
        ("/list?page=2", 1, "/", True),
        ("/img/2/3.png", 1, "/", False),
        ("/item/17", 50, "/list?page=9", False),
        ("/item/17", 5, "/item/16", False),
        ("/item/17", 50, "/item/16", True),
        ("/calendar/2026/5", 1, "/", True),
        ("/day/20260503", 1, "/", True),
    ],
)
def test_which_patterns_may_have_no_end(path, depth, source, expected):
    assert is_sampled(f"https://site.test{path}", depth, f"https://site.test{source}") is expected
