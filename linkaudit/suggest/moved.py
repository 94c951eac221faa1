"""Where a live page went: on the site by its earlier audits, and on another host by what the crawl found there."""

import json
from collections.abc import Collection, Iterator

from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker
from linkaudit.checks.verdicts import works
from linkaudit.core import urls
from linkaudit.core.models import PageFeatures
from linkaudit.core.rows import Row
from linkaudit.parsers.phrases import TITLE_PARTS
from linkaudit.store import Store
from linkaudit.store.state import NEW_ADDRESSES
from linkaudit.suggest.pages import Match
from linkaudit.suggest.renames import MOST
from linkaudit.suggest.sections import only, words_in


def moved_pages(context: AuditContext, dead: Collection[str]) -> Iterator[tuple[str, str | None]]:
    """Each of the dead URLs that once worked, with its new URL, or None if it was deleted."""
    store, pending = context.store, set(dead)
    for record in reversed(store.database.audits.earlier(context.record)):
        earlier = Store(store.database, record.id)
        worked = pending.intersection(url for _, url in earlier.targets.working())
        worked -= set(map(context.site.from_display, earlier.results.urls_that_failed()))
        pending -= worked
        titles, new_pages = earlier.documents.titles() if worked else {}, dict[str, list[str]]()
        for url, title in store.documents.titles().items() if worked else ():
            if url not in titles and url in context.site:
                new_pages.setdefault(title, []).append(url)
        for url in worked:
            old = _content(earlier, url)
            candidates = ((one, _content(store, one)) for one in new_pages.get(titles.get(url, ""), [])[:50])
            yield url, only([one for one, new in candidates if len(old & new) > MOST * len(old | new)])


def _content(store: Store, url: str) -> set[object]:
    """Its words. Of a long page, only the anchors and a digest of the start are stored."""
    target = store.targets.find(url)
    features = target and store.documents.features(target.id)
    parts = target and features and (features.digest, *(features.words or store.documents.anchors(target.id) or ()))
    return set(parts or ())


class OutsidePages:
    def __init__(self, context: AuditContext, checker: LinkChecker) -> None:
        self._store = store = context.store
        self._checker = checker
        self._found: dict[str, str] = json.loads(store.state.get(NEW_ADDRESSES) or "{}")

    def match(self, row: Row) -> Match | None:
        """It has evidence if its title is the link's text, or the title that the dead URL once had."""
        dead = urls.without_fragment(row.target_url)
        if not (target := dead in self._found and self._store.targets.find(self._found[dead])):
            return None
        checked, chain = self._checker.check(target)
        if not works(checked.outcome) or urls.is_home(chain[-1].url):
            return None
        names = _names_of(self._store.documents.features(chain[-1].id))
        text = set() if "/" in row.link_text else words_in(row.link_text)  # a URL says no more than the link
        agrees = any(2 * len(name & text) > max(len(name), len(text)) for name in names)
        return Match(target.url, agrees or any(name in names for name in self._earlier_names(dead)))

    def _earlier_names(self, url: str) -> list[set[str]]:
        store = self._store.previous()
        while store and not ((target := store.targets.find(url)) and target.result and target.result.succeeded):
            store = store.previous()
        return _names_of(store.features_at(url)) if store else []


def _names_of(page: PageFeatures | None) -> list[set[str]]:
    """The words of its heading, or else of its title without the site's name."""
    if page is None:
        return []
    title = TITLE_PARTS.split(page.title)[0]
    is_site_name = page.heading and page.title.endswith(page.heading) and page.heading != title
    return [words for words in map(words_in, (title, "" if is_site_name else page.heading)) if words]
