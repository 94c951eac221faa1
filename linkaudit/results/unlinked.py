"""Pages that held a dead link in the last audit. They are read again even if nothing links to them any more."""

from linkaudit.checks.verdicts import chain_from
from linkaudit.core.flags import Markup
from linkaudit.core.models import Verdict
from linkaudit.store import Store
from linkaudit.store.history import BROKEN


def dead_link_sources(store: Store) -> dict[str, set[str]]:
    """By target. The history keeps only the first sources, and the rows lack those that the audit didn't read."""
    sources = {entry.target_url: set(entry.sources) for entry in store.history.all() if entry.change in BROKEN}
    for row in store.results.saved_problems([Verdict.BROKEN]):
        if row.target_url in sources and not row.ignored:
            sources[row.target_url].add(row.source_url)
    return sources


def unlinked_pages(store: Store) -> set[str]:
    """The URLs of the pages that were read, though no links lead to them from the start, a sitemap or a list."""
    if not any(store.targets.needing(Markup.LISTED)):  # a page that is read again has this need
        return set()
    hops = {one.id: [hop.id for hop in chain_from(one, store.targets.find)[0]] for one in store.targets.redirecting()}
    url_ids = {-fragment: url_id for fragment, url_id in store.targets.fragment_urls()}
    kinds = {id_: (kind, url) for id_, url, kind, _ in store.documents.sources()}
    pending = [id_ for id_, (kind, _) in kinds.items() if kind in ("start", "list")]
    reached = set(pending)
    while pending:
        id_ = pending.pop()
        refs = store.documents.refs(id_) if id_ in kinds else ()
        found = {url_ids.get(ref, ref) for ref in refs}.union(hops.get(id_, ())) - reached
        reached |= found
        pending += found
    return {url for id_, (kind, url) in kinds.items() if kind == "page" and id_ not in reached}
