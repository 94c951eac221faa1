"""How fast one host may be sent requests, and when to stop trying it."""

import random
from dataclasses import dataclass, field

_MAX_PAUSES_IN_A_ROW = 3
_MAX_WAIT_SECONDS = 120.0  # of pauses for another host in all; for the site, in a row
_MAX_TIMEOUTS_NEVER_ANSWERED = 5  # URLs in a row
_MAX_TIMEOUTS = 12
_MAX_TIMEOUTS_ON_SITE = 48
_FIRST_GAP, _LONGEST_GAP = 0.1, 5.0
_RESPONSES_PER_STEP = 10
_MIN_503S_OF_A_LIMITER = 10


@dataclass(slots=True)
class Delay:
    """The least time between two requests."""

    range: tuple[float, float] = (0.0, 0.0)
    ends_at: float = 0.0

    def restart(self, now: float, at_least: float = 0.0) -> None:
        if self.range[1] or at_least:
            self.ends_at = max(self.ends_at, now + max(random.uniform(*self.range), at_least))


@dataclass(slots=True)
class Throttle:
    delay: Delay
    is_site: bool
    crawl_delay: float = 0.0
    slowed_to: int | None = None  # requests at once, since a rate limit
    has_answered: bool = False
    urls_with_503: int = 0  # with no Retry-After
    recovered_503s: int = 0  # those that worked on a retry, less those that never did
    _gap: float = 0.0
    _responses: int = 0
    _paused_at: float = float("-inf")
    _pauses_in_a_row: int = 0
    _waited: float = 0.0
    _timed_out: set[str] = field(default_factory=set)

    def sent(self, now: float) -> None:
        self.delay.restart(now, max(self.crawl_delay, self._gap))

    def answered(self, sent_at: float, is_internal: bool = False) -> None:
        """For any response but a rate limit. The speed goes up again step by step."""
        self.has_answered = True
        if not is_internal:  # a home page that works says nothing about the pages that time out
            self._timed_out.clear()
        if self.slowed_to is None or self.was_sent_before_pause(sent_at):
            return
        self._pauses_in_a_row = 0
        self._waited *= not self.is_site
        self._gap = self._gap * 0.9 if self._gap > _FIRST_GAP / 10 else 0.0
        self._responses += 1
        self.slowed_to += self._responses % _RESPONSES_PER_STEP == 0

    def was_sent_before_pause(self, sent_at: float) -> bool:
        return sent_at <= self._paused_at

    def pause(self, now: float, retry_after: float | None, unit: float = 1.0) -> bool:
        """Wait for a rate limit to end. False if that would take too long."""
        seconds = max(retry_after, unit) if retry_after is not None else unit * 3**self._pauses_in_a_row
        if self._pauses_in_a_row >= _MAX_PAUSES_IN_A_ROW or self._waited + seconds > _MAX_WAIT_SECONDS:
            return False
        self._pauses_in_a_row += 1
        self._waited += seconds
        self._paused_at = now
        self.delay.ends_at = max(self.delay.ends_at, now + seconds)
        self.slowed_to, self._responses = 1, 0
        if retry_after is None:
            self._gap = min(max(self._gap * 2, _FIRST_GAP), _LONGEST_GAP)
        return True

    def timed_out(self, url: str) -> bool:
        """False once too many URLs in a row have."""
        self._timed_out.add(url)
        limit = _MAX_TIMEOUTS if self.has_answered else _MAX_TIMEOUTS_NEVER_ANSWERED
        return len(self._timed_out) < (_MAX_TIMEOUTS_ON_SITE if self.is_site else limit)

    @property
    def limits_with_503(self) -> bool:
        """As nginx does by default: many URLs get a 503, and work on a retry."""
        return self.urls_with_503 >= _MIN_503S_OF_A_LIMITER and self.recovered_503s > 0

    @property
    def retries_timeouts(self) -> bool:
        return len(self._timed_out) < _MAX_TIMEOUTS
