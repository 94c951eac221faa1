"""Noticing an audit that saw far less than the last one, as behind a maintenance page or with an expired cookie."""

from linkaudit.checks.context import AuditContext
from linkaudit.core.flags import Markup
from linkaudit.core.models import Reason, Target
from linkaudit.detect.actions import has_sign_out_link
from linkaudit.options.stored import has_same_scope
from linkaudit.results.scan import Scan
from linkaudit.results.unlinked import unlinked_pages
from linkaudit.store import Store

ACCEPT_HINT = "Nothing was written. If the site has really changed that much, add --allow-shrink"
_MIN_LOST_PAGES = 3
_NAMED = Markup.LISTED | Markup.LINKED


def is_mostly_lost(before: int, lost: int, now: int) -> bool:
    """A site whose pages have all moved has lost their addresses, but has not shrunk."""
    return lost >= _MIN_LOST_PAGES and 2 * lost > before > 2 * now


def why_shrunk(context: AuditContext, scan: Scan) -> str | None:
    store, record = context.store, context.record
    if context.options.allow_shrink or record.finished:
        return None
    finished = [one for one in reversed(store.database.audits.earlier(record)) if one.finished]
    last = next((one for one in finished if one.summary and one.summary["complete"]), next(iter(finished), None))
    if last is None or last.summary is None or not has_same_scope(last.options, record.options):
        return None
    previous, before = Store(store.database, last.id), last.summary["pages_read"]
    if record.options["has_login"] and _has_lost_login(previous, scan, last.site):
        return f"the login stopped working: the site no longer treats it as it did in the last audit. {ACCEPT_HINT}"
    pages_read = scan.pages_read - len(scan.unlinked)
    if before <= 2 * pages_read or scan.failed_pages:  # an index that failed explains why its pages were not found
        return None
    linked = set(previous.documents.page_urls()) - (set() if context.folder else unlinked_pages(previous))
    # A page that is still linked has a row of its own if it fails.
    before, lost = len(linked), sum(url in scan.unlinked or not _is_linked(store.targets.find(url)) for url in linked)
    if not is_mostly_lost(before, lost, pages_read):
        return None
    found = f"only {pages_read:,} of the last audit's {before:,} pages were found"
    return f"{found}, as behind a maintenance page. {ACCEPT_HINT}"


def _is_linked(target: Target | None) -> bool:
    """A page that is requested only because of the last audit is listed, with no link."""
    return target is not None and bool(target.need & Markup.VISIT) and target.need & _NAMED != Markup.LISTED


def _has_lost_login(previous: Store, scan: Scan, home: str) -> bool:
    if _is_signed_in(scan.store, home):
        return False
    if _is_signed_in(previous, home):
        return True
    targets = map(scan.store.targets.find, previous.documents.page_urls())
    unread = [target for target in targets if target is None or not scan.store.documents.has_links(target.id)]
    # One page alone may have been made private.
    return len(unread) > 1 and any(one and scan.checker.check(one)[0].outcome.reason == Reason.LOGIN for one in unread)


def _is_signed_in(store: Store, home: str) -> bool:
    target = store.targets.find(home)
    return target is not None and has_sign_out_link(store.documents.links(target.id))
