"""A folder whose files are the source: hand-written HTML, or Markdown."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from linkaudit.checks.context import AuditContext
from linkaudit.core.rows import Row
from linkaudit.fix.files import Mention, read_source, syntax_of
from linkaudit.fix.pages import Page
from linkaudit.local.folder import is_html


class OwnFiles:
    def __init__(self, context: AuditContext) -> None:
        assert context.folder
        self._folder, self._site = context.folder, context.site
        self.root, self.display = self._folder.root, self._folder.display
        self._file = lru_cache(maxsize=1)(lambda url: self._folder.file_for(self._site.from_display(url)))
        self._name = lru_cache(maxsize=1)(self.display)
        self._by_href = lru_cache(maxsize=1)(self._mentions_by_href)

    def _mentions_by_href(self, source_url: str) -> dict[str, list[Mention]]:
        mentions = defaultdict(list)
        entry = self._file(source_url)
        is_editable = entry and (is_html(entry) or syntax_of(entry.name) in ("markdown", "css"))
        syntax = entry and is_editable and (syntax_of(entry.name) or "html")
        if entry and syntax and (file := read_source(Path(entry), syntax, False, self._folder)):
            for link in file.source.links:
                mentions[link.href].append(Mention(file, link))
        return mentions

    def line_of(self, row: Row) -> tuple[str, int | None] | None:
        entry = None if row.element in ("list", "pdf") else self._file(row.source_url)
        return (self._name(entry), row.line) if entry else None

    def mentions(self, row: Row, page: Page, href: str) -> tuple[list[Mention], bool]:
        """Where the page's links with this href are written, and whether those are all."""
        mentions = self._by_href(row.source_url).get(href, [])
        return mentions, len(mentions) >= page.texts[href].total()

    def file_of_url(self, url: str) -> Path | None:
        """None, as a page's address is the name of its file."""
        return None
