"""Requesting the pages that an earlier audit knew, and that this one has not read."""

from linkaudit.auditing.one_url import ids_to_recheck
from linkaudit.checks.context import AuditContext, Mode
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.crawl.queue.frontier import Frontier
from linkaudit.results.policy.templates import FEW_PAGES
from linkaudit.results.unlinked import dead_link_sources

_READ = Markup.VISIT | Need.CRAWL | Markup.LISTED  # sampling and noindex don't apply to a listed page
_LIMITS_LOGIN = Markup.ACTION_SIGNS | Need.AFTER_ANONYMOUS | Need.AFTER_LOGIN


def request_earlier_pages(context: AuditContext, frontier: Frontier, exported: list[str], has_own_rules: bool) -> None:
    """A page keeps its file in pages_out until it is gone, and its dead links until it is gone or read without them."""
    if context.options.recheck_url and context.mode == Mode.RECHECK:
        frontier.refetch(ids_to_recheck(context))
        return
    site, previous = context.site, context.store.previous()
    with_dead_links: set[str] = set()
    for target, pages in dead_link_sources(previous).items() if previous else ():
        # Or one dead link in a footer would keep every page that was ever within the limits.
        is_still_seen = len(pages) >= FEW_PAGES and frontier.look_up(urls.without_fragment(target)).id
        if not (frontier.holds_pages and is_still_seen):
            with_dead_links |= pages
    for page in sorted(with_dead_links.union(exported)):
        url = site.from_display(page)
        old = previous.targets.find(url) if previous else None
        if url not in site or (old and not old.need & Markup.VISIT):  # a stylesheet that no page loads has no effect
            continue
        known = frontier.look_up(url)
        if known.id and context.store.documents.has_links(known.id):
            continue
        is_read = page in with_dead_links and known.may_read and not has_own_rules
        if is_read or not known.id:
            # The link that showed that it may change something is gone, so its signs come from the last audit.
            signs = old.need & _LIMITS_LOGIN if old and not known.id else 0
            frontier.require(known, Need.CHECK_SOFT_404 | signs | _READ * is_read, old.depth if old else 0)
