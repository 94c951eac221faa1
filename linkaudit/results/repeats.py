"""Which pages have a link only because they repeat an article: its lists, print views and feeds."""

from functools import cache, lru_cache
from typing import NamedTuple

from linkaudit.checks.context import AuditContext
from linkaudit.core.models import PROBLEMS, PageFeatures, Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import folded
from linkaudit.core.urls.patterns import is_numbered_page

_MOST_PAGES = 30  # a link on more is in a template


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
