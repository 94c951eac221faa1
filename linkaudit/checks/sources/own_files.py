"""A folder whose files are the source: hand-written HTML, or Markdown."""

from functools import lru_cache

from linkaudit.core.folder import Folder
from linkaudit.core.models import Row
from linkaudit.core.site import Site


class OwnFiles:
    def __init__(self, folder: Folder, site: Site) -> None:
        self._folder = folder
        self._site = site
        self._name = lru_cache(maxsize=1)(self._name_of)

    def _name_of(self, source_url: str) -> str | None:
        file = self._folder.file_for(self._site.from_display(source_url))
        return self._folder.display(file) if file else None

    def line_of(self, row: Row) -> tuple[str, int | None] | None:
        name = None if row.element in ("list", "pdf") else self._name(row.source_url)
        return (name, row.line) if name else None
