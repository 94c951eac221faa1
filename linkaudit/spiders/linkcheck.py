"""`scrapy crawl linkcheck -a url=...`"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from scrapy import Request
from scrapy.http import Response, TextResponse
from scrapy.link import Link
from scrapy.spiders import CrawlSpider, Rule
from w3lib.url import canonicalize_url

from linkaudit.core.flags import Need
from linkaudit.core.models import Target
from linkaudit.linkextractors import CANDIDATES_KEY, PageLinkExtractor
from linkaudit.spiders.base import AuditSpider

_DEFAULT_PROCESS_REQUEST = Rule().process_request


class LinkCheckSpider(AuditSpider, CrawlSpider):
    """Every link of a page is checked. The rules decide which of the site's pages are read next."""

    name = "linkcheck"
    own_arguments = ()
    rules = (Rule(PageLinkExtractor(), follow=True),)  # type: ignore[arg-type]

    @cached_property
    def inspects_pages(self) -> bool:
        return self._overrides(LinkCheckSpider, "start", "rules", "parse_start_url", "process_results")

    def start_values(self) -> Sequence[str]:
        return self.start_urls

    def _rule_of(self, target: Target) -> Rule | None:
        return self.rules[target.rule] if target.rule is not None and target.rule < len(self.rules) else None

    def pages_to_read(
        self, response: Response, source: Target, candidates: dict[str, str]
    ) -> Iterator[tuple[str, int | None]]:
        if (own_rule := self._rule_of(source)) and not own_rule.follow:
            return
        response.meta[CANDIDATES_KEY] = left = dict(candidates)
        for index, rule in enumerate(self.rules):
            if not isinstance(rule.link_extractor, PageLinkExtractor) and not isinstance(response, TextResponse):
                continue
            links = self.bound(rule.process_links)(rule.link_extractor.extract_links(response))  # type: ignore[arg-type]
            for url in _matching_candidates(links, left):
                if self._accepts(rule, url, response):
                    del left[url]
                    yield url, index

    def _accepts(self, rule: Rule, url: str, response: Response) -> bool:
        """A rule's `process_request` may reject a page. The request that is sent is built later, from the store."""
        if rule.process_request is _DEFAULT_PROCESS_REQUEST:
            return True
        return self.bound(rule.process_request)(Request(url, meta={"verbatim_url": True}), response) is not None

    def callback_for(self, target: Target) -> Callable[[Response], Any] | None:
        rule = self._rule_of(target)
        if target.need & Need.START_URL or (target.depth == 0 and target.url in self.crawl.context.start.more):
            return partial(self.parse_with_rules, callback=self.parse_start_url, cb_kwargs={}, follow=False)
        if rule is None or not rule.callback:
            return None
        callback = self.bound(rule.callback)
        return partial(self.parse_with_rules, callback=callback, cb_kwargs=rule.cb_kwargs, follow=False)


def _matching_candidates(links: list[Link], candidates: dict[str, str]) -> list[str]:
    """Scrapy's LinkExtractor escapes URLs in its own way, so those that differ are matched in canonical form."""
    chosen = {link.url for link in links}
    if not chosen <= candidates.keys():
        canonical = set(map(canonicalize_url, chosen))
        return [url for url in candidates if canonicalize_url(url) in canonical]
    return [url for url in candidates if url in chosen]
