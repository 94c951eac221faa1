"""How fast one host may be sent requests, and when to stop trying it."""

import random
from dataclasses import dataclass, field

_MAX_PAUSES_IN_A_ROW = 3
_MAX_WAIT_SECONDS = 120.0  # of pauses for another host in all; for the site, in a row
_MAX_TIMEOUTS_NEVER_ANSWERED = 5  # URLs in a row
_MAX_TIMEOUTS = 12
_MAX_TIMEOUTS_ON_SITE = 48
_SECOND_TRY_SECONDS = 0.5  # after the first was sent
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
    worth_waiting_from: float = 0.0  # until then, the rest of its pause is too long to wait for with no other work
    _first_timeout: float | None = None  # when that request was sent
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
        if self._first_timeout and not self.has_answered and not self._pauses_in_a_row:
            self.slowed_to = None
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

    def pause(self, now: float, retry_after: float | None, unit: float = 1.0, may_be_long: bool = False) -> bool:
        """Wait for a rate limit to end. False if that has stopped helping, or would take too long."""
        seconds = max(retry_after, unit) if retry_after is not None else unit * 3**self._pauses_in_a_row
        left = max(_MAX_WAIT_SECONDS - self._waited, 0.0)
        if self._pauses_in_a_row >= _MAX_PAUSES_IN_A_ROW or (seconds > left and not may_be_long):
            return False
        self.worth_waiting_from = now + seconds - left
        self._pauses_in_a_row += 1
        self._waited += seconds
        self._paused_at = now
        self.delay.ends_at = max(self.delay.ends_at, now + seconds)
        self.slowed_to, self._responses = 1, 0
        if retry_after is None:
            self._gap = min(max(self._gap * 2, _FIRST_GAP), _LONGEST_GAP)
        return True

    def timed_out(self, url: str, method: str | None, sent_at: float) -> bool:
        """False once too many URLs in a row have, or a host that never responded has had its second try."""
        if not (self.has_answered or self.is_site):
            self.slowed_to = 1  # the requests that are under way decide
            first, self._first_timeout = self._first_timeout, self._first_timeout or sent_at
            if method == "GET" and first is not None and sent_at - first > _SECOND_TRY_SECONDS:
                return False
        if method == "GET":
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
