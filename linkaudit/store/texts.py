"""The Markdown of one audit's pages, kept until the verdicts show which pages to export."""

import zlib
from collections.abc import Iterator

from linkaudit.store.encoding import decoding
from linkaudit.store.table import AuditTable


class Texts(AuditTable):
    def save(self, url_id: int, markdown: str) -> None:
        self._execute("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", url_id, zlib.compress(markdown.encode()))

    def get(self, url_id: int) -> str | None:
        data = self._scalar("SELECT markdown FROM texts WHERE audit = ? AND url_id = ?", url_id)
        with decoding():
            return None if data is None else zlib.decompress(data).decode()

    def pages_without(self) -> list[int]:
        """The pages that were read by a run that kept no text."""
        pages = "SELECT url_id FROM documents WHERE audit = ? AND kind = 'page' AND targets IS NOT NULL"
        return list(self._scalars(f"{pages} EXCEPT SELECT url_id FROM texts WHERE audit = ?", self._audit))

    def ids(self) -> Iterator[int]:
        return self._scalars("SELECT url_id FROM texts WHERE audit = ?")
