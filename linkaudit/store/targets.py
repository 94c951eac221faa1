"""The URLs of one audit: the queue of those to request, and the results of those requested."""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from typing import Any, Final

from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import Failure, FailureCode, FetchResult, Outcome, Target
from linkaudit.store.table import AuditTable

PENDING: Final = "pending"
HELD: Final = "held"  # a page that max_pages or max_depth may still exclude from being read
DONE: Final = "done"

_RESULT_COLUMNS = (
    "method, status, content_type, size, seconds, location, sets_cookie, etag, modified, anonymous, served, refused, "
    "observed, answered"
)
_SELECT = f"SELECT id, url, need, depth, hops, rule, rounds, state, {_RESULT_COLUMNS}, failure, trouble_error FROM urls"
# The partial index is used only by a query that repeats its condition.
_WAITING = "INDEXED BY urls_waiting WHERE audit = ? AND state != 'done'"
_UPDATE = "UPDATE urls SET (need, depth, hops, rule, rounds, queue, state) = (?, ?, ?, ?, ?, ?, ?)"
_RECORD = (
    f"UPDATE urls SET state = 'done', ({_RESULT_COLUMNS}, failure, trouble_verdict, trouble_reason, trouble_error) "
    f"= ({', '.join('?' * 18)}) WHERE audit = ? AND id = ?"
)
_ADD = "INSERT INTO urls (audit, id, url, need, depth, hops, rule, queue, state"
_ADD_DONE = (
    f"{_ADD}, location, answered, failure, trouble_verdict, trouble_reason, trouble_error, sets_cookie, anonymous, "
    f"served, refused, observed) VALUES ({'?, ' * 15}0, 0, 0, 0, 0)"
)
_LAST_CHARACTER = "\U0010ffff"
_STARTS_WITH = "url >= ? AND url < ?"


def _target(row: tuple[Any, ...]) -> Target:
    result = None
    if row[7] == DONE:
        fields: tuple[Any, ...] = (*row[8:22], Failure(FailureCode(row[22]), row[23]) if row[22] else None)
        result = FetchResult(*fields)
    return Target(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7] == HELD, result)


def _state_and_queue(target: Target, queue: str) -> tuple[str, str]:
    return (DONE, "") if target.result else (HELD, "") if target.is_held else (PENDING, queue)


def _failure(result: FetchResult, outcome: Outcome | None) -> tuple[object, ...]:
    """Its verdict and reason are stored only for users' queries."""
    return (result.failure.code, *outcome[:3]) if result.failure and outcome else (None,) * 4


class Targets(AuditTable):
    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        super().__init__(connection, audit)
        self.last_id: int = self._scalar("SELECT max(id) FROM urls WHERE audit = ?") or 0
        self.last_fragment_id: int = self._scalar("SELECT max(id) FROM fragments WHERE audit = ?") or 0

    def _select(self, clauses: str, *values: object) -> Iterator[Target]:
        return map(_target, self._execute(f"{_SELECT} {clauses}", *values))

    def find(self, url: str) -> Target | None:
        return next(self._select("WHERE audit = ? AND url = ?", url), None)

    def get(self, id_: int) -> Target:
        return next(self._select("WHERE audit = ? AND id = ?", id_))

    def id_and_need(self, url: str) -> tuple[int, int] | None:
        return next(self._execute("SELECT id, need FROM urls WHERE audit = ? AND url = ?", url), None)

    def all(self) -> Iterator[Target]:
        return self._select("WHERE audit = ? ORDER BY id")

    def add(self, target: Target, queue: str = "", failure_outcome: Outcome | None = None) -> None:
        """Sets `target.id`. It may have a result already, for which no request was sent."""
        target.id = self.last_id = self.last_id + 1
        state, queue = _state_and_queue(target, queue)
        values = (target.id, target.url, target.need, target.depth, target.hops, target.rule, queue, state)
        if result := target.result:
            self._execute(_ADD_DONE, *values, result.location, time.time(), *_failure(result, failure_outcome))
        else:
            self._execute(f"{_ADD}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def source_id(self, name: str) -> int:
        """The id of a source of links that is not a URL, such as the command line."""
        if (source := self.find(name)) is None:
            self.add(source := Target(0, name, Need.STATUS, result=FetchResult()))
        return source.id

    def update(self, target: Target, queue: str) -> None:
        """A target with no result goes back into the queue."""
        state, queue = _state_and_queue(target, queue)
        values = (target.need, target.depth, target.hops, target.rule, target.rounds, queue, state)
        self._db.execute(f"{_UPDATE} WHERE audit = ? AND id = ?", (*values, self._audit, target.id))

    def record(self, id_: int, result: FetchResult, failure_outcome: Outcome | None = None) -> None:
        failure = _failure(result, failure_outcome)
        self._db.execute(_RECORD, (*result[:13], result.answered or time.time(), *failure, self._audit, id_))

    def pending(self, queue: str, limit: int) -> list[Target]:
        clauses = f"{_WAITING} AND state = 'pending' AND queue = ? ORDER BY depth, id LIMIT ?"
        return list(self._select(clauses, queue, limit))

    def assign_queues(self, queue_of: Callable[[str], str]) -> int:
        """Returns how many URLs are pending."""
        self._db.create_function("queue_of", 1, queue_of)
        pending = f"SELECT id FROM urls {_WAITING} AND state = 'pending'"
        query = f"UPDATE urls SET queue = queue_of(url) WHERE audit = ? AND id IN ({pending})"
        return self._execute(query, self._audit).rowcount

    def has_pending(self, need: int) -> bool:
        return bool(self._scalar(f"SELECT 1 FROM urls {_WAITING} AND state = 'pending' AND need & ? LIMIT 1", need))

    def held(self, limit: int, by_id_until: int | None = None) -> list[Target]:
        """Shallowest first. With `by_id_until`, they are then sorted by id up to that depth, and by URL below it."""
        order = "depth" if by_id_until is None else f"depth, CASE WHEN depth <= {by_id_until} THEN id END, url"
        return list(self._select(f"{_WAITING} AND state = 'held' AND queue = '' ORDER BY {order} LIMIT ?", limit))

    def make_seeds(self, ids: list[int]) -> None:
        query = "UPDATE urls SET depth = 0 WHERE audit = ? AND id = ? AND state = 'held'"
        self._db.executemany(query, ((self._audit, id_) for id_ in ids))

    def redirecting(self) -> Iterator[Target]:
        return self._select("WHERE audit = ? AND location IS NOT NULL AND state = 'done' AND need & ?", Markup.LINKED)

    def failed_with(self, *codes: FailureCode) -> list[Target]:
        marks = ", ".join("?" * len(codes))
        return list(self._select(f"WHERE audit = ? AND state = 'done' AND failure IN ({marks})", *codes))

    def new_or_waiting(self, ids: Collection[int], last_id: int) -> list[Target]:
        clauses = "WHERE audit = ? AND id IN (SELECT value FROM json_each(?)) AND (id > ? OR failure = 'waiting')"
        return list(self._select(clauses, str(list(ids)), last_id))

    def received_since(self, timestamp: float, observed: int = 0) -> list[Target]:
        clauses = "WHERE audit = ? AND state = 'done' AND method IS NOT NULL AND answered >= ? AND observed & ? = ?"
        return list(self._select(clauses, timestamp, observed, observed))

    def compared_since(self, timestamp: float) -> Iterator[Target]:
        """Those that work or redirect, and may be soft 404s."""
        clauses = "WHERE audit = ? AND status BETWEEN 200 AND 399 AND state = 'done' AND answered >= ? AND need & ?"
        return self._select(clauses, timestamp, Need.CHECK_SOFT_404)

    def sent_with_cookies(self, also: set[int]) -> list[Target]:
        """Those that didn't return 2xx, or whose id is in `also`. None that may act."""
        flags = f"observed & {Observed.WITH_COOKIES | Observed.ACTS} = {Observed.WITH_COOKIES}"
        failed = "(status >= 300 OR id IN (SELECT value FROM json_each(?)))"
        return list(self._select(f"WHERE audit = ? AND state = 'done' AND {flags} AND {failed}", str(list(also))))

    def observed_as(self, flag: int) -> list[Target]:
        return list(self._select("WHERE audit = ? AND state = 'done' AND observed & ?", flag))

    def missing_without_login(self) -> Iterator[Target]:
        return self._select("WHERE audit = ? AND anonymous AND status = 404 AND failure IS NULL")

    def needing(self, need: int) -> Iterator[str]:
        return self._scalars("SELECT url FROM urls WHERE audit = ? AND need & ?", need)

    def working(self) -> Iterator[tuple[int, str]]:
        query = "SELECT id, url FROM urls WHERE audit = ? AND status BETWEEN 200 AND 299 AND state = 'done'"
        return self._execute(query)

    def answering(self) -> Iterator[str]:
        """URLs that work or redirect."""
        query = "SELECT url FROM urls WHERE audit = ? AND status BETWEEN 200 AND 399 AND state = 'done' ORDER BY url"
        return self._scalars(query)

    def under(self, prefix: str) -> Iterator[Target]:
        return self._select(f"WHERE audit = ? AND {_STARTS_WITH} ORDER BY url", prefix, prefix + _LAST_CHARACTER)

    def requested_under(self, prefix: str, outside: str) -> Iterator[Target]:
        """Those that start with `prefix`, and not with `outside`."""
        clauses = f"WHERE audit = ? AND {_STARTS_WITH} AND NOT ({_STARTS_WITH}) AND method NOT NULL ORDER BY url"
        return self._select(clauses, prefix, prefix + _LAST_CHARACTER, outside, outside + _LAST_CHARACTER)

    def working_under(self, prefix: str) -> Iterator[Target]:
        clauses = f"WHERE audit = ? AND {_STARTS_WITH} AND status BETWEEN 200 AND 299 ORDER BY url"
        return self._select(clauses, prefix, prefix + _LAST_CHARACTER)

    def status_counts(self) -> dict[int, int]:
        without_controls = "status IS NOT NULL AND need & ? != ?"
        query = f"SELECT status, count(*) FROM urls WHERE audit = ? AND {without_controls} GROUP BY status"
        return dict(self._execute(query, Need.CONTROL | Markup.LINKED, Need.CONTROL))

    def fragment_id(self, url_id: int, name: str) -> int:
        new_id = self.last_fragment_id + 1
        if self._execute("INSERT OR IGNORE INTO fragments VALUES (?, ?, ?, ?)", url_id, name, new_id).rowcount:
            self.last_fragment_id = new_id
            return new_id
        query = "SELECT id FROM fragments WHERE audit = ? AND url_id = ? AND name = ?"
        return int(self._execute(query, url_id, name).fetchone()[0])

    def fragment_urls(self) -> Iterator[tuple[int, int]]:
        """The id of each fragment, and that of its URL."""
        return self._execute("SELECT id, url_id FROM fragments WHERE audit = ?")

    def fragments_of(self, url_id: int) -> list[tuple[int, str]]:
        return self._execute("SELECT id, name FROM fragments WHERE audit = ? AND url_id = ?", url_id).fetchall()
