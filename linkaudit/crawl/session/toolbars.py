"""Finding the toolbars that only a member gets, by comparing the start page with the one that a visitor gets."""

from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Link, Target
from linkaudit.core.secrets import REDACTED
from linkaudit.crawl.internal_requests import Reply
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect.actions import has_sign_out_link, label_flags, without_tokens
from linkaudit.detect.tokens import TokenFinder
from linkaudit.parsers.html import members
from linkaudit.parsers.html.page import parse

_KEY = "toolbars"  # in the audit's state
_MIN_WITH_TOKENS, _MIN_RISKY = 2, 3  # links


class Toolbars(CrawlPart):
    def _set_up(self) -> None:
        self._compared: set[str] = set()
        self.selector = self.store.state.get(_KEY) or ""

    def is_due(self, target: Target) -> bool:
        """For each hop of the start URL. An audit of a sitemap takes its first page."""
        is_start = target.need & Need.START_URL or not (self._compared or self.selector)
        is_page = is_start and target.need & Need.CRAWL and target.url not in self._compared
        return bool(is_page) and self.crawl.filter.has_login(target.url, target.need)

    async def compare(self, url: str) -> None:
        self._compared.add(url)
        visitor = await self.crawl.internal.get(url, Need.AS_A_VISITOR)
        if not visitor.job.anonymous or not (words := _words_of(visitor)):
            return
        member = await self.crawl.internal.get(url, Need.ANCHORS | Need.START_URL)
        if 2 * len(words & _words_of(member)) > len(words):  # or a member gets another page altogether
            trees = [parse(reply.response.body, reply.result.charset) for reply in (member, visitor)]
            self.selector = members.toolbars(trees[0], trees[1], url, self._is_toolbar)
            self.store.state.set(_KEY, self.selector)

    def _is_toolbar(self, links: list[Link], is_menu: bool) -> bool:
        """A members' menu has a few risky links too, as to edit a profile. A toolbar has tokens, or little else."""
        links = [link._replace(kind=link.kind | label_flags(link.text)) for link in links]
        on_site = (link for link in links if link.href in self.site)
        others = {link.href: link.text for link in on_site if not has_sign_out_link([link])}
        tokens = TokenFinder()
        tokens.read(self.site.home, others, ())
        risky = [url for url in map(tokens.redacted, others) if self.crawl.filter.risk(url, Markup.VISIT)]
        has_tokens = sum(REDACTED in without_tokens(url) for url in risky) >= max(_MIN_WITH_TOKENS, len(others) / 5)
        is_mostly_risky = len(risky) >= max(_MIN_RISKY, len(others) / 2)
        return (is_menu or has_sign_out_link(links)) and (has_tokens or is_mostly_risky)


def _words_of(reply: Reply) -> set[int]:
    """Empty unless it is a page with content of its own."""
    features = reply.result.features if reply.result.is_html else None
    return set(features.words or ()) if features and not features.only_form else set()
