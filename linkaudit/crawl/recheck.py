"""What a recheck asks for again."""

from __future__ import annotations

from collections.abc import Collection

from linkaudit.checks.verdicts import chain_from
from linkaudit.core import urls
from linkaudit.core.models import Need, Verdict
from linkaudit.core.site import Site
from linkaudit.crawl.frontier import Frontier
from linkaudit.store import Store


def queue_problems(store: Store, previous: Store, site: Site, frontier: Frontier, shown: Collection[Verdict]) -> None:
    """Each problem's target with its redirects, and each page that holds one."""
    targets = store.targets
    ids: set[int] = set()
    for shown_url in previous.results.urls_in_problems({Verdict.BROKEN, Verdict.UNVERIFIED, *shown}):
        target = targets.find(urls.without_fragment(site.unshown(shown_url)))
        if target:
            ids.update(hop.id for hop in chain_from(target, targets.find)[0] if hop.result and hop.result.method)
    read_again(store, frontier, sorted(ids))


def read_again(store: Store, frontier: Frontier, ids: list[int]) -> None:
    for id_ in ids:
        store.documents.forget(id_)
        target = store.targets.get(id_)
        target.rounds = 0
        frontier.requeue(target, drop=Need.LAST_TRY)
