"""The URLs of one audit: the queue while they wait, and their results afterwards."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from typing import Any, Final

from linkaudit.core.models import Failure, FailureCode, FetchResult, Need, Outcome, Target

PENDING: Final = "pending"
HELD: Final = "held"  # a page that waits to learn whether max_pages and max_depth let it be read
DONE: Final = "done"

_FACTS = (
    "method, status, content_type, size, seconds, location, sets_cookie, etag, modified, anonymous, served, answered"
)
_SELECT = f"SELECT id, url, need, depth, hops, rule, rounds, state, {_FACTS}, failure, trouble_error FROM urls"
# The partial index is used only by a query that repeats its condition.
_WAITING = "INDEXED BY urls_waiting WHERE audit = ? AND state != 'done'"
_RECORD = (
    f"UPDATE urls SET state = 'done', ({_FACTS}, failure, trouble_verdict, trouble_reason, trouble_error) "
    f"= ({', '.join('?' * 16)}) WHERE audit = ? AND id = ?"
)
_PAST_EVERY_URL = "\U0010ffff"


def _target(row: tuple[Any, ...]) -> Target:
    result = None
    if row[7] == DONE:
        fields: tuple[Any, ...] = (*row[8:20], Failure(FailureCode(row[20]), row[21]) if row[20] else None)
        result = FetchResult(*fields)
    return Target(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7] == HELD, result)


class Targets:
    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        self._db = connection
        self._audit = audit
        self.last_id: int = self._number("SELECT coalesce(max(id), 0) FROM urls WHERE audit = ?")
        self.last_fragment_id: int = self._number("SELECT coalesce(max(id), 0) FROM fragments WHERE audit = ?")

    def _number(self, query: str, *values: object) -> int:
        return int(self._db.execute(query, (self._audit, *values)).fetchone()[0])

    def _many(self, clauses: str, *values: object) -> Iterator[Target]:
        return map(_target, self._db.execute(f"{_SELECT} {clauses}", (self._audit, *values)))

    def find(self, url: str) -> Target | None:
        return next(self._many("WHERE audit = ? AND url = ?", url), None)

    def get(self, id_: int) -> Target:
        return next(self._many("WHERE audit = ? AND id = ?", id_))

    def id_and_need(self, url: str) -> tuple[int, int] | None:
        row: tuple[int, int] | None = self._db.execute(
            "SELECT id, need FROM urls WHERE audit = ? AND url = ?", (self._audit, url)
        ).fetchone()
        return row

    def all(self) -> Iterator[Target]:
        return self._many("WHERE audit = ? ORDER BY id")

    def add(self, target: Target, queue: str) -> None:
        """Gives the target its id."""
        target.id = self.last_id = self.last_id + 1
        state, queue = (HELD, "") if target.is_held else (PENDING, queue)
        self._db.execute(
            "INSERT INTO urls (audit, id, url, need, depth, hops, rule, lane, state) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (self._audit, target.id, target.url, target.need, target.depth, target.hops, target.rule, queue, state),
        )

    def source_id(self, name: str) -> int:
        """The id of a source of links that is not a URL, such as the command line."""
        source = self.find(name)
        if source is None:
            source = Target(0, name, Need.STATUS)
            self.add(source, "")
            self.record(source.id, FetchResult())
        return source.id

    def update(self, target: Target, queue: str) -> None:
        """A target with no result goes back into the queue."""
        state, queue = (DONE, "") if target.result else (HELD, "") if target.is_held else (PENDING, queue)
        self._db.execute(
            "UPDATE urls SET (need, depth, hops, rule, rounds, lane, state) = (?, ?, ?, ?, ?, ?, ?) "
            "WHERE audit = ? AND id = ?",
            (target.need, target.depth, target.hops, target.rule, target.rounds, queue, state, self._audit, target.id),
        )

    def record(self, id_: int, result: FetchResult, failure_outcome: Outcome | None = None) -> None:
        """The verdict and reason of a failure are stored only for users' queries."""
        failure = (result.failure.code, *failure_outcome[:3]) if result.failure and failure_outcome else (None,) * 4
        self._db.execute(_RECORD, (*result[:11], result.answered or time.time(), *failure, self._audit, id_))

    def pending(self, queue: str, limit: int) -> list[Target]:
        return list(
            self._many(f"{_WAITING} AND state = 'pending' AND lane = ? ORDER BY depth, id LIMIT ?", queue, limit)
        )

    def assign_queues(self, queue_of: Callable[[str], str]) -> int:
        """Returns how many URLs are pending."""
        self._db.create_function("queue_of", 1, queue_of)
        pending = f"SELECT id FROM urls {_WAITING} AND state = 'pending'"
        query = f"UPDATE urls SET lane = queue_of(url) WHERE audit = ? AND id IN ({pending})"
        return self._db.execute(query, (self._audit, self._audit)).rowcount

    def has_pending(self, need: int) -> bool:
        return bool(
            self._number(f"SELECT EXISTS (SELECT 1 FROM urls {_WAITING} AND state = 'pending' AND need & ?)", need)
        )

    def held(self, limit: int, in_order: bool) -> list[Target]:
        """Shallowest first. With `in_order`, the start page's links keep their order; deeper ids depend on timing."""
        order = "depth, CASE WHEN depth <= 1 THEN id END, url" if in_order else "depth"
        return list(self._many(f"{_WAITING} AND state = 'held' AND lane = '' ORDER BY {order} LIMIT ?", limit))

    def make_seeds(self, ids: list[int]) -> None:
        query = "UPDATE urls SET depth = 0 WHERE audit = ? AND id = ? AND state = 'held'"
        self._db.executemany(query, ((self._audit, id_) for id_ in ids))

    def redirecting(self) -> Iterator[Target]:
        return self._many("WHERE audit = ? AND location IS NOT NULL AND state = 'done' AND need & ?", Need.LINKED)

    def failed_with(self, *codes: FailureCode) -> list[Target]:
        return list(
            self._many(f"WHERE audit = ? AND state = 'done' AND failure IN ({', '.join('?' * len(codes))})", *codes)
        )

    def answered_since(self, timestamp: float) -> list[Target]:
        return list(
            self._many("WHERE audit = ? AND state = 'done' AND method IS NOT NULL AND answered >= ?", timestamp)
        )

    def missing_without_login(self) -> Iterator[Target]:
        return self._many("WHERE audit = ? AND anonymous AND status = 404 AND failure IS NULL")

    def answered(self) -> Iterator[str]:
        """URLs that got an HTTP response of any kind."""
        rows = self._db.execute("SELECT url FROM urls WHERE audit = ? AND status IS NOT NULL", (self._audit,))
        return (url for (url,) in rows)

    def needing(self, need: int) -> Iterator[str]:
        return (
            url for (url,) in self._db.execute("SELECT url FROM urls WHERE audit = ? AND need & ?", (self._audit, need))
        )

    def working(self) -> Iterator[tuple[int, str]]:
        query = "SELECT id, url FROM urls WHERE audit = ? AND status BETWEEN 200 AND 299 AND state = 'done'"
        return iter(self._db.execute(query, (self._audit,)))

    def answering(self) -> Iterator[str]:
        """URLs that work or redirect."""
        query = "SELECT url FROM urls WHERE audit = ? AND status BETWEEN 200 AND 399 AND state = 'done' ORDER BY url"
        return (url for (url,) in self._db.execute(query, (self._audit,)))

    def working_under(self, prefix: str) -> Iterator[Target]:
        return self._many(
            "WHERE audit = ? AND url >= ? AND url < ? AND status BETWEEN 200 AND 299 ORDER BY url",
            prefix,
            prefix + _PAST_EVERY_URL,
        )

    def status_counts(self) -> dict[int, int]:
        query = "SELECT status, count(*) FROM urls WHERE audit = ? AND status IS NOT NULL GROUP BY status"
        return dict(self._db.execute(query, (self._audit,)))

    def fragment_id(self, url_id: int, name: str) -> int:
        key = (self._audit, url_id, name)
        if self._db.execute(
            "INSERT OR IGNORE INTO fragments VALUES (?, ?, ?, ?)", (*key, self.last_fragment_id + 1)
        ).rowcount:
            self.last_fragment_id += 1
            return self.last_fragment_id
        return self._number("SELECT id FROM fragments WHERE audit = ? AND url_id = ? AND name = ?", url_id, name)

    def fragments_of(self, url_id: int) -> list[tuple[int, str]]:
        query = "SELECT id, name FROM fragments WHERE audit = ? AND url_id = ?"
        return self._db.execute(query, (self._audit, url_id)).fetchall()
