"""The new address for each place where a link is written. --fix, --diff and the report page all use it."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Reason
from linkaudit.core.rows import Row
from linkaudit.fix.built_site import BuiltSite
from linkaudit.fix.files import Mention, read_source, syntax_of
from linkaudit.fix.rewriting import OldLink, rewritten
from linkaudit.fix.syntax.model import letters_of
from linkaudit.fix.tree import Page
from linkaudit.local.folder import PAGE_SUFFIXES, is_html
from linkaudit.local.repository import Repository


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


class Replacer:
    def __init__(self, context: AuditContext) -> None:
        self._site, self._folder = context.site, context.folder
        self._repository = self._folder if isinstance(self._folder, Repository) and not context.source else None
        self._page = lru_cache(maxsize=1)(lambda url: Page(context.store, self._site.from_display(url)))
        self.locator = BuiltSite(context, context.source) if context.source else OwnFiles(context)

    def addresses(self, row: Row) -> tuple[dict[Mention, str | None], bool]:
        """By place, and whether all the places are known."""
        page, href, target = self._page(row.source_url), row.href.strip(), self._site.from_display(row.target_url)
        url, _, anchor = self._site.from_display(row.suggestion or "").partition("#")
        same = (urls.without_fragment(self._site.from_display(one or "")) for one in (target, row.final_url))
        keeps_page = row.reason == Reason.MISSING_FRAGMENT and url in same
        keeps_anchor = unquote(anchor) == unquote(href.partition("#")[2])
        file = self.locator.file_of_url(url) if url in self._site else None
        # An author who names files may open them without a server.
        if urls.without_query(urls.without_fragment(href)).lower().endswith(PAGE_SUFFIXES) and url.endswith("/"):
            url += index.name if self._folder and (index := self._folder.file_for(url)) else ""
        parts = (None if keeps_page else url, None if keeps_anchor else anchor, file)
        mentions, are_all = self.locator.mentions(row, page, href) if href in page.texts else ([], False)
        old = OldLink(href, page.base, target, self._repository)
        # The suggestion may rest on the link's text, so it is not for another link with the same href.
        own = [one for one in mentions if one.link.text == letters_of(row.link_text)] or mentions
        return {one: rewritten(one, old, *parts) for one in own}, are_all
