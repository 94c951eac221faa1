"""Outcomes and rows. They are kept in temporary tables, so that SQLite sorts them on disk."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from linkaudit.core.models import PROBLEMS, RANK, Outcome, Reason, Verdict
from linkaudit.core.rows import ROW_FIELDS, Row
from linkaudit.store.table import AuditTable

_ROW = ", ".join(ROW_FIELDS)
_row_values = attrgetter(*ROW_FIELDS)
_FAILURE_WARNINGS = (Reason.SOFT_404, Reason.MISSING_FRAGMENT)
_TEMP_TABLES = (
    "DROP TABLE IF EXISTS temp.checked",
    "DROP VIEW IF EXISTS temp.rows",
    "DROP TABLE IF EXISTS temp.occurrences",
    "CREATE TEMP TABLE checked (ref INTEGER PRIMARY KEY, url_id, target, is_web_page, "
    "verdict, reason, error, status_code, final_url, suggestion)",
    # A page's links to one target all have the rank of the worst, which stands for them in `rows`.
    f"CREATE TEMP TABLE occurrences (rank, position, {_ROW}, hidden DEFAULT 0, is_repeat DEFAULT 0)",
    "CREATE TEMP VIEW rows AS SELECT * FROM occurrences WHERE NOT position",
)
_OPEN = "ignored IS NULL AND NOT hidden"  # neither set aside by [[ignore]] nor left out by `on`


def _ranks(verdicts: Iterable[Verdict]) -> str:
    return ", ".join(str(RANK[verdict]) for verdict in verdicts)


class Checked(NamedTuple):
    """The outcome for a ref. `target` has a fragment only if the problem is with the fragment."""

    ref: int
    url_id: int
    target: str
    is_web_page: bool
    outcome: Outcome


@dataclass
class TargetTotal:
    """All the rows that one target has under one verdict."""

    verdict: str
    target: str
    reason: str
    error: str
    status_code: int | None
    final_url: str | None
    suggestion: str | None
    is_guess: bool
    pages: int
    ignored: str | None  # the reason that an [[ignore]] gives


class Results(AuditTable):
    def start(self, checked: Iterable[Checked]) -> None:
        """Begins with no rows, and with the outcomes that they will be made of."""
        for statement in _TEMP_TABLES:
            self._db.execute(statement)
        rows = ((*one[:4], *one.outcome) for one in checked)
        self._db.executemany("INSERT OR REPLACE INTO checked VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def checked(self, ref: int) -> Checked:
        row = self._db.execute("SELECT * FROM checked WHERE ref = ?", (ref,)).fetchone()
        outcome = Outcome(Verdict(row[4]), Reason(row[5]) if row[5] else None, *row[6:])
        return Checked(row[0], row[1], row[2], bool(row[3]), outcome)

    def add_rows(self, groups: Iterable[list[Row]]) -> None:
        """Each group has a page's links to one target, the worst first."""
        values = ((RANK[rows[0].verdict], n, *_row_values(row)) for rows in groups for n, row in enumerate(rows))
        query = f"INSERT INTO occurrences (rank, position, {_ROW}) VALUES (?, ?{', ?' * len(ROW_FIELDS)})"
        self._db.executemany(query, values)
        # It is quicker to build the index after the first rows, which are nearly all.
        self._db.execute("CREATE INDEX IF NOT EXISTS by_target ON occurrences (rank, target_url, source_url, position)")

    def add_warnings(self, rows: Collection[Row]) -> None:
        """Each replaces the `ok` row of its link."""
        self.remove_rows((Verdict.OK, row.source_url, row.target_url) for row in rows)
        self.add_rows([row] for row in rows)

    def remove_rows(self, keys: Iterable[tuple[Verdict, str, str]]) -> None:
        """By verdict, source and target."""
        query = "DELETE FROM occurrences WHERE rank = ? AND source_url = ? AND target_url = ?"
        self._db.executemany(query, ((RANK[verdict], source, target) for verdict, source, target in keys))

    def _select(self, clauses: str, *values: object) -> Iterator[Row]:
        for fields in self._db.execute(f"SELECT {_ROW} FROM {clauses}", values):
            row = Row(*fields)
            row.is_guess = bool(row.is_guess)
            yield row

    def _update(self, verdicts: Iterable[Verdict], columns: str, find: Callable[[Row], Sequence[object] | None]) -> int:
        """`find` gets the rows of a page one after another. Returns how many it had values for."""
        among = f"+rank IN ({_ranks(verdicts)})"
        rows = self._db.execute(f"SELECT rowid, {_ROW} FROM occurrences WHERE {among} ORDER BY rowid")
        found = ((*values, rowid) for rowid, *fields in rows if (values := find(Row(*fields))))
        return self._db.executemany(f"UPDATE occurrences SET {columns} WHERE rowid = ?", found).rowcount

    def set_suggestions(self, verdicts: Collection[Verdict], suggest: Callable[[Row], tuple[str, bool] | None]) -> None:
        """`suggest` also says whether there is evidence."""
        self._update(verdicts, "suggestion = ?, is_guess = NOT ?", suggest)

    def set_sources(self, locate: Callable[[Row], tuple[str, int | None] | None]) -> int:
        def find(row: Row) -> tuple[str, int | None] | None:
            source = locate(row)  # a file's name need not be UTF-8, and SQLite's text must be
            return source and (os.fsencode(source[0]).decode(errors="replace"), source[1])

        return self._update(Verdict, "source_file = ?, source_line = ?", find)

    def set_ignored(self, reason: Callable[[Row], str | None]) -> None:
        self._update(PROBLEMS, "ignored = ?", lambda row: [text] if (text := reason(row)) else None)

    def set_repeats(self, rows: Iterable[Row]) -> None:
        query = "UPDATE occurrences SET is_repeat = 1 WHERE rank = ? AND target_url = ? AND source_url = ?"
        self._db.executemany(query, ((RANK[row.verdict], row.target_url, row.source_url) for row in rows))

    def repeats(self) -> set[tuple[str, str]]:
        """The page and target of each link that only repeats another page's."""
        return set(self._db.execute("SELECT source_url, target_url FROM rows WHERE is_repeat"))

    def show_only(self, keeps: Callable[[str, str], bool]) -> None:
        """By page and target. The other rows stay, as they show which links come from a template."""
        self._db.create_function("keeps", 2, keeps)
        self._db.execute("UPDATE occurrences SET hidden = NOT keeps(source_url, target_url)")

    def first_rows(self, verdict: Verdict, target: str, limit: int = -1, only_open: bool = False) -> list[Row]:
        """With no limit, a page comes before those that repeat it. With one, the index gives the order."""
        among = f"rank = ? AND target_url = ? AND {_OPEN if only_open else 1}"
        order = "is_repeat, source_url" if limit < 0 else "source_url"
        return list(self._select(f"rows WHERE {among} ORDER BY {order} LIMIT ?", RANK[verdict], target, limit))

    def rows(self, verdicts: Collection[Verdict], with_ignored: bool = True, table: str = "rows") -> Iterator[Row]:
        among = f"+rank IN ({_ranks(verdicts)}) AND {'NOT hidden' if with_ignored else _OPEN}"
        return self._select(f"{table} WHERE {among} ORDER BY rank, source_url, target_url, position")

    def occurrences(self, verdicts: Collection[Verdict], with_ignored: bool = True) -> Iterator[Row]:
        """A row for each link of each of the `rows`."""
        return self.rows(verdicts, with_ignored, "occurrences")

    def repeats_of(self, row: Row) -> list[Row]:
        """The page's other links to the row's target that have its verdict."""
        among = "rank = ? AND target_url = ? AND source_url = ? AND position AND verdict = ?"
        values = (RANK[row.verdict], row.target_url, row.source_url, row.verdict)
        return list(self._select(f"occurrences WHERE {among}", *values)) if row.count > 1 else []

    def totals(self, verdict: Verdict, ignored: bool = False) -> Iterator[TargetTotal]:
        """In the order of their URLs. With `ignored`, only those that are set aside, by their reason first."""
        among, key = ("ignored NOT NULL AND NOT hidden", "ignored, target_url") if ignored else (_OPEN, "target_url")
        query = (
            "SELECT target_url, reason, error, status_code, final_url, suggestion, is_guess, count(*), ignored, "
            f"min(source_url) FROM rows WHERE rank = ? AND {among} GROUP BY {key} ORDER BY {key}"
        )
        return (TargetTotal(verdict.value, *values[:-1]) for values in self._db.execute(query, (RANK[verdict],)))

    def pages_with(
        self, verdict: Verdict, first: str, last: str, limit: int, ignored: str | None = None
    ) -> tuple[int, list[Row]]:
        """How many pages link to the targets from `first` to `last`, and a row from each of the first few."""
        among = "FROM rows WHERE rank = ? AND target_url BETWEEN ? AND ? AND ignored IS ? AND NOT hidden"
        values = (RANK[verdict], first, last, ignored)
        (pages,) = self._db.execute(f"SELECT count(DISTINCT source_url) {among}", values).fetchone()
        order = "source_file IS NULL, is_repeat, source_url"
        query = f"SELECT {_ROW}, min(line) {among} GROUP BY source_url ORDER BY {order} LIMIT ?"
        return pages, [Row(*row[:-1]) for row in self._db.execute(query, (*values, limit))]

    def row_counts(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT verdict, count(*) FROM rows WHERE NOT hidden GROUP BY rank"))

    def save_problems(self) -> None:
        self._execute("DELETE FROM findings WHERE audit = ?")
        problems = "FROM rows WHERE rank < ? ORDER BY rank, source_url, target_url"
        self._execute(f"INSERT INTO findings SELECT ?, {_ROW} {problems}", len(PROBLEMS))

    def saved_problems(self, verdicts: Collection[Verdict]) -> Iterator[Row]:
        return (row for row in self._select("findings WHERE audit = ?", self._audit) if row.verdict in verdicts)

    def urls_in_problems(self, verdicts: Collection[Verdict]) -> set[str]:
        return {url for row in self.saved_problems(verdicts) for url in (row.source_url, row.target_url)}

    def urls_that_failed(self) -> set[str]:
        rows = self.saved_problems(PROBLEMS)
        failed = (row for row in rows if row.verdict != Verdict.WARNING or row.reason in _FAILURE_WARNINGS)
        return {url for row in failed for url in (row.target_url, row.final_url) if url}
