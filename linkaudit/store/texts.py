"""The Markdown of one audit's pages, kept until the end says which of them are good."""

import sqlite3
from collections.abc import Iterator

from linkaudit.store.encoding import compress_text, decompress_text


class Texts:
    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        self._db = connection
        self._audit = audit

    def save(self, url_id: int, markdown: str) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", (self._audit, url_id, compress_text(markdown))
        )

    def get(self, url_id: int) -> str | None:
        row = self._db.execute(
            "SELECT markdown FROM texts WHERE audit = ? AND url_id = ?", (self._audit, url_id)
        ).fetchone()
        return decompress_text(row[0]) if row else None

    def pages_without(self) -> list[int]:
        """The pages that were read by a run that kept no text."""
        pages = "SELECT url_id FROM documents WHERE audit = :audit AND kind = 'page' AND targets IS NOT NULL"
        query = f"{pages} EXCEPT SELECT url_id FROM texts WHERE audit = :audit"
        return [id_ for (id_,) in self._db.execute(query, {"audit": self._audit})]

    def ids(self) -> Iterator[int]:
        return (id_ for (id_,) in self._db.execute("SELECT url_id FROM texts WHERE audit = ?", (self._audit,)))
