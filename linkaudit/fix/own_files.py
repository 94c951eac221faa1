"""A folder whose files are the source: hand-written HTML, or Markdown."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.core.rows import Row
from linkaudit.fix.files import Mention, read_source, syntax_of
from linkaudit.fix.pages import Page
from linkaudit.local.folder import is_page


class OwnFiles:
    def __init__(self, context: AuditContext) -> None:
        assert context.folder
        self._folder, self._site = context.folder, context.site
        self.root, self.display = self._folder.root, self._folder.display
        self._file: Callable[[str], tuple[Path, str, str] | None] = lru_cache(maxsize=1)(self._file_of)
        self._by_href = lru_cache(maxsize=1)(self._mentions_by_href)

    def _file_of(self, source_url: str) -> tuple[Path, str, str] | None:
        """Its path, its name in reports, and its syntax if it can be edited."""
        file = self._folder.file_for(self._site.from_display(source_url))
        if file is None:
            return None
        syntax = syntax_of(file.name)
        other = "html" if is_page(file) else ""
        return Path(file), self._folder.display(file), syntax if syntax in ("markdown", "css") else other

    def _mentions_by_href(self, source_url: str) -> dict[str, list[Mention]]:
        mentions = defaultdict(list)
        found = self._file(source_url)
        if found and found[2] and (file := read_source(found[0], found[2], False, self._folder)):
            for link in file.source.links:
                mentions[link.href].append(Mention(file, link))
        return mentions

    def line_of(self, row: Row) -> tuple[str, int | None] | None:
        found = None if row.element in ("list", "pdf") else self._file(row.source_url)
        return (found[1], row.line) if found else None

    def mentions(self, row: Row, page: Page, href: str) -> tuple[list[Mention], bool]:
        """Where the page's links with this href are written, and whether those are all."""
        mentions = self._by_href(row.source_url).get(href, [])
        return mentions, len(mentions) >= page.texts[href].total()

    def file_of_url(self, url: str) -> Path | None:
        """None, as a page's address is the name of its file."""
        return None
