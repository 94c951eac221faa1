"""The summary of an audit, which is small enough to hold in memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from linkaudit.core.errors import Exit
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.rows import Row
from linkaudit.core.text import counted, listed
from linkaudit.fix.edits import Fixes
from linkaudit.store.results import TargetTotal

BASELINE = "in the baseline"
STILL_BROKEN = "already broken in the last audit"
KNOWN = (BASELINE, STILL_BROKEN)
IGNORED = "ignored"
_URLS_NAMED = 10


class Stop(NamedTuple):
    """Why an audit is incomplete."""

    why: str
    status: Exit = Exit.FAILED


INTERRUPTED = Stop("interrupted, so the audit is incomplete", Exit.INTERRUPTED)


class UrlPattern(NamedTuple):
    label: str  # such as /list?sort=*
    regex: str
    urls: int


@dataclass
class Problem(TargetTotal):
    """One thing to fix: a target, or many that share a cause."""

    span: tuple[str, str]  # the first and the last of its targets
    targets: int = 1
    examples: list[str] = field(default_factory=list)  # of the targets, where there are many
    is_folder: bool = False  # nothing under `target` works
    exemption: str | None = None  # why it doesn't count towards the exit status
    weight: int = 0  # 1 for each target, and 1 more each time that its pages double
    is_new: bool = False
    added_pages: frozenset[str] = frozenset()  # that have a new link to a known target
    history_note: str | None = None  # from the history
    first_rows: list[Row] = field(default_factory=list)  # a row from each of the first pages

    @property
    def cause(self) -> str:
        if self.targets == 1:
            return self.error
        if self.is_folder:
            nothing = ", and nothing there works" if self.verdict == Verdict.BROKEN else ""
            return f"{self.targets:,} targets{nothing}: {self.error}"
        if self.reason == Reason.UNDEFINED_LABEL:
            return f"{self.targets:,} labels have no definition, so their links are shown as text"
        state = "are missing" if self.reason == Reason.MISSING_FRAGMENT else "could not be verified"
        return f"{self.targets:,} anchors {state}"

    @property
    def note(self) -> str | None:
        """Why it doesn't count or why it is new, and what changed."""
        added = f"known, but newly linked from {counted(len(self.added_pages), 'page')}" * bool(self.added_pages)
        return "; ".join(filter(None, (self.exemption or added, self.history_note))) or None


@dataclass
class Summary:
    site: str
    rechecked: str | None = None  # the one URL that this is about, and its outcome
    moved_from: str | None = None  # the start URL, if it led to another host
    why: str | None = None  # the audit is incomplete or undelivered
    stopped_with: Exit | None = None
    has_no_results: bool = False
    possible_changes: list[str] = field(default_factory=list)  # URLs that were requested with the login and may act
    seconds: float = 0.0
    pages_read: int = 0
    pages_unread: int = 0
    not_checked: list[str] = field(default_factory=list)  # each part of the line says what, and why
    not_content_patterns: list[UrlPattern] = field(default_factory=list)
    unlinked: list[str] = field(default_factory=list)  # pages that hold a broken link, and that nothing leads to
    unsafe_examples: list[str] = field(default_factory=list)
    targets: dict[str, int] = field(default_factory=dict)  # distinct targets by verdict
    rows: dict[str, int] = field(default_factory=dict)  # by verdict
    reasons: dict[str, dict[str, int]] = field(default_factory=dict)  # distinct targets by verdict and reason
    statuses: dict[int, int] = field(default_factory=dict)  # URLs by their own status, before any redirect
    problems: list[Problem] = field(default_factory=list)  # the largest few of each verdict
    problem_counts: dict[str, int] = field(default_factory=dict)
    ignored: int = 0  # targets that [[ignore]] sets aside. They are not in `targets`, `reasons` or `problems`
    ignored_problems: list[Problem] = field(default_factory=list)
    ignored_problem_count: int = 0
    stale_ignores: list[tuple[str, str]] = field(default_factory=list)  # an entry's url, and why it has no effect
    is_compared: bool = False  # with a baseline or an earlier audit
    new: int = 0  # broken targets that have a link which neither of those had
    counts_only_new: bool = False  # by a baseline, or by fail_on
    counted: int = 0  # broken targets that count towards the exit status
    allowed: int = 0  # by max_broken
    exempt: dict[str, int] = field(default_factory=dict)  # the other broken targets, by exemption
    changes: dict[str, int] = field(default_factory=dict)  # broken targets, against the audit before
    structural: str | None = None
    fixes: Fixes | None = None
    hints: list[str] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)  # the names of the recipients who were sent one

    @classmethod
    def of_failure(cls, site: str, stop: Stop) -> Summary:
        return cls(site, why=stop.why, stopped_with=stop.status, has_no_results=True)

    def fail(self, stop: Stop) -> None:
        self.why = f"{self.why}; {stop.why}" if self.why else stop.why
        self.stopped_with = self.stopped_with or stop.status

    @property
    def complete(self) -> bool:
        return self.stopped_with is None

    @property
    def failing(self) -> bool:
        return self.counted > self.allowed

    @property
    def known(self) -> int:
        return sum(self.exempt.get(exemption, 0) for exemption in KNOWN)

    def possible_changes_sentence(self, show: Callable[[str], str]) -> str | None:
        """`show` formats a URL."""
        if not self.possible_changes:
            return None
        subject, them = ("This request", "it") if len(self.possible_changes) == 1 else ("These requests", "them")
        names = listed(self.possible_changes, _URLS_NAMED, show)
        return (
            f"{subject} carried the login and may have changed something: {names}. "
            f"No more like {them} were sent with the login."
        )

    def unlinked_sentence(self, show: Callable[[str], str]) -> str | None:
        if not self.unlinked:
            return None
        pages, hold = ("this page", "it still holds") if len(self.unlinked) == 1 else ("these pages", "they hold")
        names = listed(self.unlinked, _URLS_NAMED, show)
        return f"Nothing that was read on the site links to {pages} any more, but {hold} broken links: {names}"

    def threshold_sentence(self) -> str | None:
        """Only where the exit status isn't simply whether anything is broken."""
        if not (self.exempt or self.allowed):
            return None
        new = "new " if self.counts_only_new else ""
        found = counted(self.counted, f"{new}broken link") if self.counted else f"No {new}broken links"
        notes = [f"{self.allowed:,} allowed"] if self.allowed else []
        notes += [f"{self.known:,} known"] if self.known else []
        notes += [f"{count:,} {exemption}" for exemption, count in self.exempt.items() if exemption not in KNOWN]
        return f"{found} ({', '.join(notes)})."

    @property
    def exit_status(self) -> Exit:
        has_patch = self.fixes is not None and self.fixes.are_pending
        return self.stopped_with or (Exit.BROKEN if self.failing or has_patch else Exit.CLEAN)

    def to_dict(self) -> dict[str, Any]:
        """As JSON, for `summary_out` and the database."""
        names = ("site", "complete", "why", "seconds", "pages_read", "pages_unread", "targets", "rows", "reasons")
        return {name: getattr(self, name) for name in names} | {
            "exit_status": int(self.exit_status),
            "statuses": {str(status): count for status, count in self.statuses.items()},
            "not_content": {pattern.label: pattern.urls for pattern in self.not_content_patterns},
            "not_checked": " · ".join(self.not_checked) or None,
            "unlinked": self.unlinked,
            "possible_changes": self.possible_changes,
            "structural": self.structural,
            "changes": self.changes,
            "ignored": self.ignored,
            "stale_ignores": dict(self.stale_ignores),
            "reports": self.reports,
        }

    def to_stats(self) -> dict[str, Any]:
        """For Scrapy's stats."""
        values = self.to_dict()
        flat = {name: value for name, value in values.items() if not isinstance(value, dict | list)}
        for group in ("targets", "rows", "statuses"):
            flat |= {f"{group}/{name}": count for name, count in values[group].items()}
        return flat
