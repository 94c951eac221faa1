"""The new address for each place where a link is written. --fix, --diff and the report page all use it."""

from functools import lru_cache
from urllib.parse import unquote

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Reason
from linkaudit.core.rows import Row
from linkaudit.fix.built_site import BuiltSite
from linkaudit.fix.files import Mention
from linkaudit.fix.own_files import OwnFiles
from linkaudit.fix.pages import Page
from linkaudit.fix.rewriting import OldLink, rewritten
from linkaudit.fix.syntax.model import letters_of
from linkaudit.local.folder import PAGE_SUFFIXES
from linkaudit.local.repository import Repository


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
