"""What changed since the last audit of the site."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain as chained

from linkaudit.checks.anchors import fragments
from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker, is_gone, may_be_temporary
from linkaudit.checks.verdicts import is_permanent, works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Reason, Verdict
from linkaudit.options.stored import has_same_credential_names, has_same_scope
from linkaudit.results.evaluate import AuditResult, is_on
from linkaudit.results.scan import Scan
from linkaudit.results.unlinked import dead_link_sources
from linkaudit.store import Store
from linkaudit.store.history import BROKEN, Change, HistoryEntry
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

_SOURCES_KEPT = 200
_ACCEPTED = "accepted by a [[rule]]"


def history_entries(result: AuditResult) -> Iterator[HistoryEntry]:
    """One for each target that is broken or failing, or was so last time."""
    context, checker, scan, summary = result.context, result.checker, result.scan, result.summary
    store, site, record, now = context.store, context.site, context.record, context.record.started
    last = store.database.audits.before(record)
    previous = last and Store(store.database, last.id)
    entries, old_sources = (previous.history.all(), dead_link_sources(previous)) if previous else ((), {})
    before = {entry.target_url: entry for entry in entries if entry.change != Change.FIXED}
    has_gaps = scan.has_gaps or summary.pages_unread or not summary.complete
    saw_every_page = last is not None and not has_gaps and has_same_scope(last.options, record.options)
    was_seen_again = cache(partial(_was_seen_again, context, checker, saw_every_page))

    def unseen(old: HistoryEntry) -> list[str]:
        """The pages that may still hold the link."""
        return sorted(page for page in old_sources.get(old.target_url, old.sources) if not was_seen_again(page))

    for verdict in (Verdict.BROKEN, Verdict.UNVERIFIED):
        # A target that is ignored on only some pages keeps its first entry, which is for the others.
        for total in chained(store.results.totals(verdict), store.results.totals(verdict, ignored=True)):
            old = before.pop(total.target, None)
            end = urls.without_fragment(site.from_display(total.final_url or total.target))
            is_failing = may_be_temporary(total.reason, total.status_code) and not site.owns(end)
            since, failures = (old.failing_since, old.failures) if old and is_failing else (None, 0)
            if is_failing and (target := store.targets.find(end)) and target.was_requested:
                since, failures = since or now, failures + 1
            entry = HistoryEntry(total.target, None, now, since, total.error, total.pages, [], failures)
            first_seen = old.first_seen if old and old.change else now
            if total.ignored and (verdict == Verdict.BROKEN or (old and old.change)):
                sources = [row.source_url for row in store.results.first_rows(verdict, total.target, _SOURCES_KEPT)]
                yield entry._replace(
                    change=Change.IGNORED, first_seen=first_seen, sources=sources, ignored=total.ignored
                )
            elif verdict == Verdict.BROKEN:
                rows = store.results.open_rows(verdict, total.target, _SOURCES_KEPT)
                change = Change.STILL if old and old.change in BROKEN else Change.NEW
                sources = list(dict.fromkeys([*(row.source_url for row in rows), *(unseen(old) if old else ())]))
                yield entry._replace(change=change, first_seen=first_seen, sources=sources)
            elif old and old.change in BROKEN:
                yield old._replace(change=Change.UNCHECKED, failing_since=since, failures=failures)
            elif failures and not store.results.first_rows(Verdict.BROKEN, total.target, 1):
                yield entry
    if last is None:
        return
    # Without the login, pages lack the links that only its holder sees.
    has_login = has_same_credential_names(last.options, record.options) or not last.options["has_login"]
    may_fix = has_login and not store.state.get(LOGIN_EXPIRED_SINCE)
    has_rules = any(rule.accept or rule.ignore_anchors for rule in context.options.rule)
    no_rules = replace(context, options=replace(context.options, rule=[]))
    checker_without_rules = cache(lambda: LinkChecker(no_rules, store.previous()))
    for old in before.values():
        reasons = [result.threshold.ignored.reason(old.target_url, page) for page in old.sources or [""]]
        reason = reasons[0] if all(reasons) else None
        is_removed = not unseen(old) if old.sources else saw_every_page
        if (
            has_rules
            and old.change
            and _fails(old, checker_without_rules(), result)
            and not _fails(old, checker, result)
        ):
            yield old._replace(change=Change.IGNORED, ignored=_ACCEPTED)
        elif may_fix and _is_resolved(old, context, checker, scan, is_removed):
            if old.change in BROKEN and not reason:
                yield old._replace(change=Change.FIXED)
        elif old.change and reason:
            yield old._replace(change=Change.IGNORED, ignored=reason)
        elif old.change != Change.IGNORED:
            yield old._replace(
                change=old.change and Change.UNCHECKED, sources=list(dict.fromkeys(old.sources + unseen(old)))
            )


def changes_in(context: AuditContext) -> dict[str, int]:
    """How many targets have each change, on the pages that the option `on` keeps."""
    store = context.store
    if not context.options.on:
        return store.history.changes()
    kept = (
        entry
        for entry in store.history.all()
        if any(is_on(context, page) for page in entry.sources)  # only the first ones are stored
        or store.results.open_rows(Verdict.BROKEN, entry.target_url, 1)
    )
    return dict(Counter(entry.change.value for entry in kept if entry.change))


def _fails(old: HistoryEntry, checker: LinkChecker, result: AuditResult) -> bool:
    """Whether the target is still linked, and `checker` finds it broken or unverified."""
    url = result.context.site.from_display(old.target_url)
    if (target := result.context.store.targets.find(urls.without_fragment(url))) is None:
        return False
    checked, chain = checker.check(target)
    anchors = checker.check_anchors(checked, chain) if "#" in url else ()
    linked = (one for one in (checked, *anchors) if one.target == url and result.scan.is_linked[one.ref])
    return any(one.outcome.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED) for one in linked)


def _was_seen_again(context: AuditContext, checker: LinkChecker, saw_every_page: bool, source_url: str) -> bool:
    """Whether a source of links was read to its end, or is no longer on the site."""
    source = context.store.targets.find(context.site.from_display(source_url))
    if source is None:  # a page would have been requested again, so this is a stylesheet, a sitemap or a list
        return saw_every_page
    checked, chain = checker.check(source)
    end, outcome = chain[-1], checked.outcome
    if context.store.documents.has_links(end.id):
        return not (end.result and end.result.failure)
    has_left = len(chain) > 1 and end.url not in context.site and is_permanent(chain) and outcome.reason != Reason.LOGIN
    return (is_gone(outcome) or has_left) and not source.need & (Markup.SITEMAP | Need.START_URL)


def _is_resolved(old: HistoryEntry, context: AuditContext, checker: LinkChecker, scan: Scan, is_removed: bool) -> bool:
    """The target was seen to work, or the pages that held the link were seen not to hold it."""
    store, site = context.store, context.site
    url, _, name = site.from_display(old.target_url).partition("#")
    target = store.targets.find(url) if url.startswith(urls.WEB) else None
    if target and scan.is_linked[target.id]:
        checked, chain = checker.check(target)
        if checked.outcome.verdict in (Verdict.SKIPPED, Verdict.UNVERIFIED) or not chain[-1].was_requested:
            return False
        anchors = store.documents.anchors(chain[-1].id) or ()
        if works(checked.outcome) and not checked.is_web_page and (not name or fragments.is_present(name, anchors)):
            return True
    return is_removed
