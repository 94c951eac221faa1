"""How hard one host may be pressed, and when to stop trying it."""

from __future__ import annotations

import random
from dataclasses import dataclass, field

MOST_PAUSES_IN_A_ROW = 3
WAIT_BUDGET = 120.0  # seconds of pauses for another host in all; for the site, in a row
TIMEOUT_BUDGET = 5  # URLs in a row, on a host that has never answered
TIMEOUT_BUDGET_ONCE_HEARD = 12
SITE_TIMEOUT_BUDGET = 48
_FIRST_GAP, _LONGEST_GAP = 0.1, 5.0
_ANSWERS_PER_STEP = 10
_REFUSALS_OF_A_LIMITER = 10


@dataclass(slots=True)
class Spacing:
    """The least time between two requests."""

    delay: tuple[float, float] = (0.0, 0.0)
    next_at: float = 0.0

    def mark(self, now: float, at_least: float = 0.0) -> None:
        if self.delay[1] or at_least:
            self.next_at = max(self.next_at, now + max(random.uniform(*self.delay), at_least))


@dataclass(slots=True)
class Throttle:
    spacing: Spacing
    is_site: bool
    crawl_delay: float = 0.0
    slowed_to: int | None = None  # requests at once, since a rate limit
    has_answered: bool = False
    refusals: int = 0  # URLs that got a 503 with no Retry-After
    refusals_passed: int = 0  # less those that got it to the last try
    _gap: float = 0.0
    _answers: int = 0
    _paused_at: float = float("-inf")
    _pauses_in_a_row: int = 0
    _waited: float = 0.0
    _timed_out: set[str] = field(default_factory=set)

    def sent(self, now: float) -> None:
        self.spacing.mark(now, max(self.crawl_delay, self._gap))

    def answered(self, sent_at: float, is_errand: bool = False) -> None:
        """Any answer but a rate limit. Speed comes back by degrees."""
        self.has_answered = True
        if not is_errand:  # a home page that works makes no other page quicker
            self._timed_out.clear()
        if self.slowed_to is None or sent_at <= self._paused_at:
            return
        self._pauses_in_a_row = 0
        self._waited *= not self.is_site
        self._gap = self._gap * 0.9 if self._gap > _FIRST_GAP / 10 else 0.0
        self._answers += 1
        self.slowed_to += self._answers % _ANSWERS_PER_STEP == 0

    def was_sent_before_pause(self, sent_at: float) -> bool:
        return sent_at <= self._paused_at

    def pause(self, now: float, retry_after: float | None, unit: float = 1.0) -> bool:
        """Wait out a rate limit; False if that would overrun the budget."""
        seconds = max(retry_after, unit) if retry_after is not None else unit * 3**self._pauses_in_a_row
        if self._pauses_in_a_row >= MOST_PAUSES_IN_A_ROW or self._waited + seconds > WAIT_BUDGET:
            return False
        self._pauses_in_a_row += 1
        self._waited += seconds
        self._paused_at = now
        self.spacing.next_at = max(self.spacing.next_at, now + seconds)
        self.slowed_to, self._answers = 1, 0
        if retry_after is None:
            self._gap = min(max(self._gap * 2, _FIRST_GAP), _LONGEST_GAP)
        return True

    def timed_out(self, url: str) -> bool:
        """False once the budget is spent."""
        self._timed_out.add(url)
        budget = (
            SITE_TIMEOUT_BUDGET if self.is_site else TIMEOUT_BUDGET_ONCE_HEARD if self.has_answered else TIMEOUT_BUDGET
        )
        return len(self._timed_out) < budget

    @property
    def limits_with_503(self) -> bool:
        """As nginx does by default. Many URLs get it, and work when they are asked again."""
        return self.refusals >= _REFUSALS_OF_A_LIMITER and self.refusals_passed > 0

    @property
    def is_worth_retrying(self) -> bool:
        return len(self._timed_out) < TIMEOUT_BUDGET_ONCE_HEARD
