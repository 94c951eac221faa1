"""The last try for the site's pages that timed out: one at a time, with a longer timeout."""

from __future__ import annotations

from linkaudit.core.models import Need, Reason, Target
from linkaudit.core.site import Site
from linkaudit.store.targets import Targets

TIMEOUT_FACTOR = 4
_MAX_FAILURES_IN_A_ROW = 12


class SlowPages:
    def __init__(self, targets: Targets, site: Site) -> None:
        self._targets = targets
        self._site = site
        self._waiting: list[int] = []
        self._last: int | None = None
        self._failures = 0

    def next(self) -> Target | None:
        """Called whenever nothing else is left to request."""
        if self._last:
            self._failures = self._failures + 1 if _timed_out(self._targets.get(self._last)) else 0
        if not self._waiting:
            timed_out = self._targets.failed_for(Reason.TIMEOUT)
            self._waiting = [target.id for target in reversed(timed_out) if self._is_due(target)]
        self._last = self._waiting.pop() if self._waiting and not self.gave_up else None
        return self._targets.get(self._last) if self._last else None

    @property
    def gave_up(self) -> bool:
        return bool(self._waiting) and self._failures >= _MAX_FAILURES_IN_A_ROW

    def _is_due(self, target: Target) -> bool:
        holds_links = target.need & (Need.CRAWL | Need.STYLE | Need.SITEMAP)
        return bool(holds_links) and not target.need & Need.LAST_TRY and target.url in self._site


def _timed_out(target: Target) -> bool:
    return bool(target.result and target.result.trouble and target.result.trouble.reason == Reason.TIMEOUT)
