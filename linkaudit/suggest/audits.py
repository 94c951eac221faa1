"""What a site's earlier audits say of a dead page: one whose title and text are now at a new URL has moved."""

from collections.abc import Collection, Iterator

from linkaudit.checks.context import AuditContext
from linkaudit.store import Store
from linkaudit.suggest.sections import MOST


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
            same = [one for one, new in candidates if len(old & new) > MOST * len(old | new)]
            yield url, same[0] if len(same) == 1 else None


def _content(store: Store, url: str) -> set[object]:
    """Its words. Of a long page, only the anchors and a digest of the start are stored."""
    target = store.targets.find(url)
    features = target and store.documents.features(target.id)
    parts = target and features and (features.digest, *(features.words or store.documents.anchors(target.id) or ()))
    return set(parts or ())
