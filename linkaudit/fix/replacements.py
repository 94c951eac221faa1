"""The new address for each place where a row's link is written. --fix, --diff and the report page all use it."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Reason, Row
from linkaudit.fix.built_site import BuiltSite
from linkaudit.fix.files import Mention
from linkaudit.fix.own_files import OwnFiles
from linkaudit.fix.pages import Page
from linkaudit.fix.rewriting import OldLink, rewritten
from linkaudit.local.folder import PAGE_SUFFIXES
from linkaudit.suggest.suggester import Suggester


class Replacement(NamedTuple):
    mention: Mention
    address: str | None
    is_guess: bool


class Replacer:
    def __init__(self, context: AuditContext, locator: OwnFiles | BuiltSite, suggester: Suggester | None) -> None:
        self._site, self._folder = context.site, context.folder
        self.locator, self._suggester = locator, suggester
        self._page = lru_cache(maxsize=1)(lambda url: Page(context.store, self._site.from_display(url)))

    def address_for(self, row: Row) -> str | None:
        """For the link that the row shows."""
        mentions, _ = self.locator.mentions(row, self._page(row.source_url), row.href.strip())
        return self._address(row, mentions[0]) if mentions else None

    def replacements(self, row: Row) -> tuple[list[Replacement], bool]:
        """For each of the page's links to the row's target, and whether all of them were found."""
        page, found, are_all = self._page(row.source_url), [], True
        for href, texts in page.links_to.get(self._site.from_display(row.target_url), {}).items():
            own = replace(row, href=href)
            if row.reason == Reason.PERMANENT_REDIRECT:
                first, name = (one.strip().partition("#")[2] for one in (row.href, href))
                url, _, anchor = (row.suggestion or "").partition("#")
                own.suggestion = f"{url}#{name if anchor == first else anchor}"
            elif self._suggester:
                matches = set(filter(None, (self._suggester.suggest(replace(own, link_text=text)) for text in texts)))
                best = [one for one in matches if one.has_evidence] or list(matches)
                own.suggestion, own.is_guess = (best[0][0], not best[0][1]) if len(best) == 1 else (None, False)
            mentions, are_found = self.locator.mentions(row, page, href) if own.suggestion else ([], False)
            found += [Replacement(one, self._address(own, one), own.is_guess) for one in mentions]
            are_all &= are_found
        return found, are_all

    def _address(self, row: Row, mention: Mention) -> str | None:
        href, target = row.href.strip(), self._site.from_display(row.target_url)
        url, _, anchor = self._site.from_display(row.suggestion or "").partition("#")
        same = (urls.without_fragment(self._site.from_display(one or "")) for one in (target, row.final_url))
        keeps_page = row.reason == Reason.MISSING_FRAGMENT and url in same
        keeps_anchor = unquote(anchor) == unquote(href.partition("#")[2])
        file = self.locator.file_of_url(url) if url in self._site else None
        # An author who names files may open them without a server.
        if urls.without_query(urls.without_fragment(href)).lower().endswith(PAGE_SUFFIXES) and url.endswith("/"):
            url += index.name if self._folder and (index := self._folder.file_for(url)) else ""
        old = OldLink(href, self._page(row.source_url).base, target)
        return rewritten(mention, old, None if keeps_page else url, None if keeps_anchor else anchor, file)
