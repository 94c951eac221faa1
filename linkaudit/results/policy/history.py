"""What changed since the last audit of the site."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain as chained

from linkaudit.checks.anchors import fragments
from linkaudit.checks.context import Mode
from linkaudit.checks.links import LinkChecker, is_gone, may_be_temporary
from linkaudit.checks.verdicts import chain_from, is_permanent, works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Reason, Verdict
from linkaudit.options.stored import has_same_credential_names, has_same_scope
from linkaudit.results.evaluate import AuditResult, count_rows, narrowed
from linkaudit.results.unlinked import dead_link_sources
from linkaudit.store.history import BROKEN, Change, HistoryEntry
from linkaudit.store.results import TargetTotal
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

_SOURCES_KEPT = 200
_AUDITS_RECALLED = 14
_ACCEPTED = "accepted by a [[rule]]"


class Comparison:
    def __init__(self, result: AuditResult) -> None:
        self._result, self._context, self._store = result, result.context, result.context.store
        self._previous = previous = self._store.previous()
        self._old_sources = dead_link_sources(previous) if previous else {}
        self._before = previous.history.by_target() if previous else {}
        self._failed_before = previous.results.urls_that_failed() if previous else set()
        record, summary = result.context.record, result.summary
        last = self._store.database.audits.before(record) or record
        self._follows_recheck = last.options.get("is_recheck")
        has_gaps = result.scan.has_gaps or summary.pages_unread or not summary.complete
        self._saw_every_page = not has_gaps and has_same_scope(last.options, record.options)
        self._was_seen_again = cache(self._check_source)
        # Without the login, pages lack the links that only its holder sees.
        has_login = has_same_credential_names(last.options, record.options) or not last.options["has_login"]
        self._may_fix = has_login and not self._store.state.get(LOGIN_EXPIRED_SINCE)

    def entries(self) -> Iterator[HistoryEntry]:
        """One for each target that is broken or failing, or was so not long ago."""
        results, entries = self._store.results, dict[str, HistoryEntry]()
        for verdict in (Verdict.BROKEN, Verdict.UNVERIFIED):
            # A target that is ignored on only some pages keeps its first entry, which is for the others.
            for total in chained(results.totals(verdict), results.totals(verdict, ignored=True)):
                entries[total.target] = entries.get(total.target) or self._failing(verdict, total)
        for target, old in self._before.items():
            if target not in entries and (entry := self._no_longer_failing(old)):
                entries[target] = entry
        return (one for one in entries.values() if one.change or one.failures or one.worked or "x" in one.recent)

    def _failing(self, verdict: Verdict, total: TargetTotal) -> HistoryEntry:
        store, site, now, target = self._store, self._context.site, self._context.record.started, total.target
        old = self._before.get(target) or HistoryEntry(target, None, now, None, "", 0, [])
        end = urls.without_fragment(site.from_display(total.final_url or target))
        is_failing = may_be_temporary(total.reason, total.status_code) and not site.owns(end)
        since, failures = (old.failing_since, old.failures) if is_failing else (None, 0)
        if is_failing and (last_hop := store.targets.find(end)) and last_hop.was_requested:
            since, failures = since or now, failures + 1
        was_broken = old.change not in (None, Change.FIXED)
        first_seen = old.first_seen if was_broken or old.is_unsteady else now
        entry = HistoryEntry(target, None, first_seen, since, total.error, total.pages, [], failures)
        entry = entry._replace(worked=old.worked or self._last_worked(target), recent=self._recent(old, "?"))
        rows = store.results.first_rows(verdict, target, _SOURCES_KEPT, only_open=not total.ignored)
        if total.ignored and (verdict == Verdict.BROKEN or was_broken):
            sources = [row.source_url for row in rows]
            return entry._replace(change=Change.IGNORED, sources=sources, ignored=total.ignored, recent="")
        if verdict != Verdict.BROKEN:
            unchecked = entry._replace(change=Change.UNCHECKED, error=old.error, sources=old.sources)
            return unchecked if old.change in BROKEN else entry
        novelty, unseen = self._result.threshold.novelty, self._unseen(old)
        holders = {row.source_url for row in store.results.first_rows(verdict, target)}
        lost = self._old_sources.get(target, set()).difference(holders, unseen) if self._may_fix else ()
        fixed = {page for page in lost if store.targets.find(site.from_display(page))}  # others are past max_depth
        fixed |= self._fixed_in_rechecks(old) - holders
        return entry._replace(
            change=Change.NEW if novelty.is_new(target) else Change.STILL,
            sources=list(dict.fromkeys([*(row.source_url for row in rows), *unseen[:_SOURCES_KEPT]])),
            recent=self._recent(old, "x"),
            new_sources=sorted(novelty.added(target) or ())[:_SOURCES_KEPT],
            fixed_sources=sorted(fixed)[:_SOURCES_KEPT],
        )

    def _no_longer_failing(self, old: HistoryEntry) -> HistoryEntry | None:
        result, target, unseen = self._result, old.target_url, self._unseen(old)
        fixed_earlier = self._fixed_in_rechecks(old)
        old = old._replace(change=None if old.change == Change.FIXED else old.change, new_sources=[], fixed_sources=[])
        reasons = [result.ignores.reason(target, page) for page in old.sources or [""]]
        reason = reasons[0] if all(reasons) else None
        if old.change and self._is_accepted(target):
            return old._replace(change=Change.IGNORED, ignored=_ACCEPTED, recent="")
        is_working = self._is_working(target)
        is_removed = is_working is None and (not unseen if old.sources else self._saw_every_page)
        if self._may_fix and (is_working or is_removed):
            recent = self._recent(old, ".") if is_working else ""
            entry = old._replace(change=None, failing_since=None, failures=0, worked=None, recent=recent)
            is_fixed = (old.change in BROKEN or fixed_earlier) and not reason
            fixed = [*old.sources, *sorted(fixed_earlier.difference(old.sources))]
            return entry._replace(change=Change.FIXED, fixed_sources=fixed) if is_fixed else entry
        if old.change and reason:
            return old._replace(change=Change.IGNORED, ignored=reason, recent="")
        recent = self._recent(old, "?")
        # What the audits have stopped reaching is forgotten, or the history would grow without end.
        if old.change == Change.IGNORED or (recent == "?" * _AUDITS_RECALLED and is_working is None):
            return None
        sources = list(dict.fromkeys([*old.sources, *unseen]))
        return old._replace(change=old.change and Change.UNCHECKED, sources=sources, recent=recent)

    def _fixed_in_rechecks(self, old: HistoryEntry) -> set[str]:
        """The pages stay listed until a full audit has listed them, as its report is the one that people read."""
        return set(old.fixed_sources if self._follows_recheck else ())

    def _recent(self, old: HistoryEntry, sign: str) -> str:
        """A recheck counts only if it finds a change."""
        is_repeated = self._context.mode == Mode.RECHECK and old.recent.endswith(sign)
        return (old.recent + sign * (not is_repeated))[-_AUDITS_RECALLED:]

    def _unseen(self, old: HistoryEntry) -> list[str]:
        """The pages that may still hold the link."""
        pages = self._old_sources.get(old.target_url, old.sources)
        return sorted(page for page in pages if not self._was_seen_again(page))

    def _last_worked(self, target: str) -> float | None:
        """When the last audit requested it, if it worked then."""
        previous, (url, _, name) = self._previous, self._context.site.from_display(target).partition("#")
        if not previous or {target, urls.without_fragment(target)} & self._failed_before:
            return None
        found = previous.targets.find(url)
        end = found and chain_from(found, previous.targets.find)[0][-1]
        if not (end and end.result and end.result.succeeded):
            return None
        has_anchor = not name or fragments.is_present(name, previous.documents.anchors(end.id) or ())
        return end.result.answered if has_anchor else None

    def _check_source(self, source_url: str) -> bool:
        """Whether a source of links was read to its end, or is no longer on the site."""
        site = self._context.site
        source = self._store.targets.find(site.from_display(source_url))
        if source is None:  # a page would have been requested again, so this is a stylesheet, a sitemap or a list
            return self._saw_every_page
        checked, chain = self._result.checker.check(source)
        end, outcome = chain[-1], checked.outcome
        if self._store.documents.has_links(end.id):
            return not (end.result and end.result.failure)
        has_left = len(chain) > 1 and end.url not in site and is_permanent(chain) and outcome.reason != Reason.LOGIN
        return (is_gone(outcome) or has_left) and not source.need & (Markup.SITEMAP | Need.START_URL)

    def _is_working(self, shown_url: str) -> bool | None:
        """True if the target was seen to work, and False if it is linked and could not be checked."""
        url, _, name = self._context.site.from_display(shown_url).partition("#")
        target = self._store.targets.find(url) if url.startswith(urls.WEB) else None
        if not (target and self._result.scan.is_linked[target.id]):
            return None
        checked, chain = self._result.checker.check(target)
        if checked.outcome.verdict in (Verdict.SKIPPED, Verdict.UNVERIFIED) or not chain[-1].was_requested:
            return False
        has_anchor = not name or fragments.is_present(name, self._store.documents.anchors(chain[-1].id) or ())
        return (works(checked.outcome) and not checked.is_web_page and has_anchor) or None

    def _is_accepted(self, shown_url: str) -> bool:
        """Whether the target is still linked, and would be broken or unverified but for a rule."""
        has_rules = any(rule.accept or rule.ignore_anchors for rule in self._context.options.rule)
        if not (has_rules and (target := self._context.target_at(shown_url))):
            return False
        url, is_linked = self._context.site.from_display(shown_url), self._result.scan.is_linked

        def fails(checker: LinkChecker) -> bool:
            checked, chain = checker.check(target)
            anchors = checker.check_anchors(checked, chain) if "#" in url else ()
            linked = (one for one in (checked, *anchors) if one.target == url and is_linked[one.ref])
            return any(one.outcome.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED) for one in linked)

        return fails(self._checker_without_rules) and not fails(self._result.checker)

    @cached_property
    def _checker_without_rules(self) -> LinkChecker:
        return LinkChecker(replace(self._context, options=replace(self._context.options, rule=[])), self._previous)


def part_of(result: AuditResult, keeps: Callable[[str, str], bool]) -> AuditResult:
    """For an audit that has been saved."""
    count_rows(part := narrowed(result, keeps))
    add_history(part)
    return part


def add_history(result: AuditResult) -> None:
    """Tells the summary what changed, among the rows that are shown."""
    store, summary, changes = result.context.store, result.summary, Counter[str]()
    history, keeps = store.history.by_target(), result.keeps
    for problem in summary.problems:
        problem.history_note = entry.history_note(problem.reason) if (entry := history.get(problem.target)) else None
    for target, entry in history.items():
        changes[Change.FIXED.value] += any(not keeps or keeps(page, target) for page in entry.fixed_pages)
        if entry.change in (Change.UNCHECKED, Change.IGNORED):
            changes[entry.change] += not keeps or any(keeps(page, target) for page in entry.sources)
    # These two follow the rows, as `linkaudit report` may be given another baseline.
    changes.update(new=summary.new, still=summary.targets[Verdict.BROKEN] - summary.new)
    summary.changes = dict(+changes) if store.previous() else {}
