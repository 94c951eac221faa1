"""Pages that repeat another. A duplicate has no rows, and a list or a view comes after the article that it repeats."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker
from linkaudit.core import applications, urls
from linkaudit.core.flags import Markup, Observed
from linkaudit.core.models import PROBLEMS, Link, PageFeatures, Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import folded
from linkaudit.core.urls.patterns import is_numbered_page, without_state
from linkaudit.store import Store
from linkaudit.store.state import APPLICATIONS

_MOST_PAGES = 30  # a link on more is in a template


def find_duplicates(
    store: Store, checker: LinkChecker, is_problem: Callable[[int], bool], content_id: Callable[[int], int | None]
) -> set[int]:
    """Both functions take a ref. `content_id` returns its URL's id, unless that URL is known not to be content."""
    duplicates: set[int] = set()
    documents = store.documents

    @lru_cache(maxsize=16)
    def links_of(original: int) -> tuple[set[int], set[tuple[str, bool]]]:
        """Its refs, and the names of its links to itself, each with whether that is a problem."""
        refs = documents.refs(original)
        names = zip(map(_name_within_page, documents.links(original)), refs, strict=True)
        return set(refs), {(name, is_problem(ref)) for name, ref in names if name}

    def is_duplicate(id_: int, original_url: str, may_add_content: bool) -> bool:
        named = store.targets.find(urls.without_fragment(original_url))
        original = checker.chain(named)[0][-1].id if named else id_
        if original == id_ or original in duplicates or not documents.has_links(original):  # two may name each other
            return False
        known, within_page = links_of(original)
        for ref, link in zip(documents.refs(id_), documents.links(id_), strict=True):
            if ref in known or (_name_within_page(link), is_problem(ref)) in within_page:
                continue
            if is_problem(ref) or link.kind & Markup.DEAD:
                return False
            is_followed = link.kind & (Markup.VISIT | Markup.NOFOLLOW) == Markup.VISIT
            if not may_add_content and is_followed and content_id(ref) not in (None, id_, original):
                return False
        return True

    # Some links of a duplicate differ anyway: its tools name its own URL, and its scripts have a timestamp.
    for id_, canonical in list(documents.with_other_canonical()):
        if is_duplicate(id_, canonical, may_add_content=False):
            duplicates.add(id_)
    # These have only more of their own kind to add, or other tools.
    for id_, original_url in _likely_duplicates(store):
        if is_duplicate(id_, original_url, may_add_content=True):
            duplicates.add(id_)
    return duplicates


def _name_within_page(link: Link) -> str | None:
    """For a link whose target is whichever page holds it."""
    return link.text if link.kind & Markup.NO_HREF else link.href if link.href.startswith("#") else None


def _likely_duplicates(store: Store) -> Iterator[tuple[int, str]]:
    """Sort orders with nothing new, the same text under another query, and what an application repeats."""
    first: dict[tuple[str, int], str] = {}
    for id_, url, digest in list(store.documents.with_repeated_text()):
        plain = None if is_numbered_page(url) else first.get((without_state(urls.without_query(url)), digest))
        if (original := plain or first.setdefault((without_state(url), digest), url)) != url:
            yield id_, original
    for target in store.targets.observed_as(Observed.REPEATED):
        yield target.id, urls.without_query(target.url)
    rewrites = [pair for one in applications.named(store.state.get(APPLICATIONS)) for pair in one.duplicates]
    for url in list(store.documents.page_urls()) if rewrites else ():
        original = url
        for pattern, replacement in rewrites:
            original = re.sub(pattern, replacement, original, flags=re.I)
        if original != url and (page := store.targets.find(url)):
            yield page.id, original


class _Page(NamedTuple):
    id: int
    url: str
    title: str
    heading: str
    canonical: str | None
    is_list: bool  # by its URL, or as a feed

    def is_view_of(self, other: "_Page") -> bool:
        if other.canonical == self.url or other.is_list:
            return False
        is_alike = bool(self.heading) and self.heading == other.heading and len(self.url) > len(other.url)
        return self.is_list or self.canonical == other.url or is_alike


def mark_repeats(context: AuditContext) -> None:
    store, results = context.store, context.store.results

    @cache
    def page_at(url: str) -> _Page:
        id_, _ = store.targets.id_and_need(url) or (0, 0)
        features = store.documents.features(id_)
        is_list, features = features is None or is_numbered_page(url), features or PageFeatures()
        return _Page(id_, url, features.title, features.heading, features.canonical, is_list)

    @lru_cache(maxsize=1000)
    def link_texts(id_: int) -> dict[int, str]:
        """The longest, by ref."""
        texts = (link.text for link in store.documents.links(id_))
        return dict(sorted(zip(store.documents.refs(id_), texts, strict=True), key=lambda pair: len(pair[1])))

    def naming(page: _Page, other: _Page) -> int:
        """The length of the link by which a page names another with its title."""
        text = folded(link_texts(page.id).get(other.id, ""))
        return len(text) * (text == other.heading or other.title.startswith(text))

    def repeats(row: Row, original: Row) -> bool:
        page, other = page_at(row.source_url), page_at(original.source_url)
        if row is original or row.link_text not in ("", original.link_text) or other.is_view_of(page):
            return False
        # An article names its category too, but that title is the shorter.
        return page.is_view_of(other) or naming(page, other) > naming(other, page)

    verdicts = {Verdict.BROKEN, *context.options.show}.intersection(PROBLEMS)
    for verdict in verdicts if not context.site.is_folder else ():  # a folder's rows name the file to edit
        for target in [total.target for total in results.totals(verdict) if 1 < total.pages <= _MOST_PAGES]:
            rows = results.first_rows(verdict, target)
            results.set_repeats([row for row in rows if any(repeats(row, other) for other in rows)])
