"""Each broken target of one audit, compared with the audit before."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from linkaudit.core.models import Reason
from linkaudit.store.table import AuditTable, dumps, loads

_LISTS = ("sources", "new_sources", "fixed_sources")


class Change(StrEnum):
    NEW = "new"
    FIXED = "fixed"
    STILL = "still"
    UNCHECKED = "unchecked"
    IGNORED = "ignored"


BROKEN = (Change.NEW, Change.STILL, Change.UNCHECKED)  # as far as is known


class HistoryEntry(NamedTuple):
    target_url: str
    change: str | None  # None for a target that is unverified, or was broken not long ago
    first_seen: float
    failing_since: float | None  # for an external link that times out or returns 5xx
    error: str
    pages: int
    sources: Sequence[str]
    failures: int = 0  # consecutive audits in which it failed that way
    ignored: str | None = None  # the reason
    worked: float | None = None  # when it last did, if it fails now
    recent: str = ""  # for each of the last audits, oldest first: x if broken, . if working, ? if not known
    new_sources: Sequence[str] = ()  # if the target was known, the pages that newly link to it
    fixed_sources: Sequence[str] = ()  # the pages on which it is fixed

    @property
    def is_unsteady(self) -> bool:
        return re.search(r"x.*\..*x", self.recent) is not None

    @property
    def fixed_pages(self) -> Sequence[str]:
        """One with no URL if the target is fixed and its pages are not known."""
        return self.fixed_sources or [""] * (self.change == Change.FIXED)

    def history_note(self, reason: str | None = None) -> str | None:
        """What changed. `reason` is why the target fails now."""
        if self.is_unsteady:
            return f"unsteady: broken in {self.recent.count('x')} of the last {len(self.recent)} audits"
        if not self.worked:
            return None
        day = date.fromtimestamp(self.worked)
        year = f" {day.year}" * ((date.today() - day).days > 300)
        return f"worked until {day.day} {day:%B}{year}" + ", and now needs a login" * (reason == Reason.LOGIN)


class History(AuditTable):
    def replace(self, entries: Iterable[HistoryEntry]) -> None:
        self._execute("DELETE FROM history WHERE audit = ?")
        rows = ((self._audit, *(dumps(one) if isinstance(one, list | tuple) else one for one in e)) for e in entries)
        self._db.executemany(f"INSERT OR IGNORE INTO history VALUES (?{', ?' * len(HistoryEntry._fields)})", rows)

    def all(self) -> Iterator[HistoryEntry]:
        for _, *values in self._execute("SELECT * FROM history WHERE audit = ? ORDER BY target_url"):
            pairs = zip(HistoryEntry._fields, values, strict=True)
            yield HistoryEntry._make(loads(value) if name in _LISTS else value for name, value in pairs)

    def by_target(self) -> dict[str, HistoryEntry]:
        return {entry.target_url: entry for entry in self.all()}

    def failing_since(self, min_failures: int) -> dict[str, float]:
        query = "SELECT target_url, failing_since FROM history WHERE audit = ? AND failures >= ?"
        return dict(self._execute(query, min_failures))
