"""Pages that only repeat another. Their rows are reported once, under the other's URL."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from linkaudit.checks.links import LinkChecker
from linkaudit.core import urls
from linkaudit.core.models import Link, Need
from linkaudit.store import Store


def find_duplicates(
    store: Store, checker: LinkChecker, is_problem: Callable[[int], bool], content_id: Callable[[int], int | None]
) -> set[int]:
    """Both functions take a ref. `content_id` returns its URL's id, unless that URL is known not to be content."""
    duplicates: set[int] = set()
    documents = store.documents

    @lru_cache(maxsize=16)
    def links_of(original: int) -> tuple[set[int], set[str]]:
        without_href = {link.text for link in documents.links(original) if link.kind & Need.NO_HREF}
        return set(documents.refs(original)), without_href

    def added_links(id_: int, original_url: str) -> Iterator[tuple[int, Link, int]] | None:
        named = store.targets.find(urls.without_fragment(original_url))
        original = checker.chain(named)[0][-1].id if named else id_
        if original == id_ or original in duplicates or not documents.has_links(original):  # two may name each other
            return None
        known, without_href = links_of(original)
        links = zip(documents.refs(id_), documents.links(id_), strict=True)
        return (
            (ref, link, original)
            for ref, link in links
            if (link.text not in without_href if link.kind & Need.NO_HREF else ref not in known)
        )

    # Some links of a duplicate differ anyway: its tools name its own URL, and its scripts have a timestamp.
    for id_, canonical in list(documents.with_other_canonical()):
        added = added_links(id_, canonical)
        if added is not None and not any(
            is_problem(ref)
            or link.kind & Need.DEAD_BY_MARKUP
            or (link.kind & (Need.VISIT | Need.NOFOLLOW) == Need.VISIT and content_id(ref) not in (None, id_, original))
            for ref, link, original in added
        ):
            duplicates.add(id_)
    # A sort order or a filter that showed nothing new has only more of its kind to add.
    for target in store.targets.served_as(Need.REPEATED):
        added = added_links(target.id, urls.without_query(target.url))
        if added is not None and not any(is_problem(ref) or link.kind & Need.DEAD_BY_MARKUP for ref, link, _ in added):
            duplicates.add(target.id)
    return duplicates
