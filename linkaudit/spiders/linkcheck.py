"""`scrapy crawl linkcheck -a url=...`"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response, TextResponse
from scrapy.link import Link
from scrapy.spiders import CrawlSpider, Rule
from w3lib.url import canonicalize_url

from linkaudit.core.models import Need, Target
from linkaudit.download.internals import compiled_rules
from linkaudit.linkextractors import CANDIDATES_KEY, PageLinkExtractor
from linkaudit.spiders.base import AuditSpider


class LinkCheckSpider(AuditSpider, CrawlSpider):
    """Every link of a page is checked. The rules decide which of the site's pages are read in turn."""

    name = "linkcheck"
    rules = (Rule(PageLinkExtractor(), follow=True),)  # type: ignore[arg-type]

    def default_options(self) -> dict[str, Any]:
        return {"url": self.start_urls[0]} if self.start_urls else {}

    def pages_to_read(
        self, response: Response, source: Target, candidates: dict[str, str]
    ) -> Iterator[tuple[str, int | None]]:
        rules = compiled_rules(self)
        if source.rule is not None and source.rule < len(rules) and not rules[source.rule].follow:
            return
        response.meta[CANDIDATES_KEY] = left = dict(candidates)
        for index, rule in enumerate(rules):
            if not isinstance(rule.link_extractor, PageLinkExtractor) and not isinstance(response, TextResponse):
                continue
            links = rule.process_links(rule.link_extractor.extract_links(response))  # type: ignore[operator,arg-type]
            for url in _among(links, left):
                if self._lets_through(index, url, response):
                    del left[url]
                    yield url, index

    def _lets_through(self, index: int, url: str, response: Response) -> bool:
        """A rule's `process_request` may turn a page down. The request that is sent is built later, from the store."""
        process = compiled_rules(self)[index].process_request
        if process is _AS_IT_IS:
            return True
        return process(Request(url, meta={"verbatim_url": True}), response) is not None  # type: ignore[operator]

    def callback_for(self, target: Target) -> Callable[[Response], Any] | None:
        rules = compiled_rules(self)
        if target.need & Need.START_URL:
            return partial(self.parse_with_rules, callback=self.parse_start_url, cb_kwargs={}, follow=False)
        rule = rules[target.rule] if target.rule is not None and target.rule < len(rules) else None
        if rule is None or not callable(rule.callback):
            return None
        return partial(self.parse_with_rules, callback=rule.callback, cb_kwargs=rule.cb_kwargs, follow=False)


_AS_IT_IS = Rule().process_request


def _among(links: list[Link], candidates: dict[str, str]) -> list[str]:
    """A stock extractor escapes URLs in its own way, so those that differ are matched in canonical form."""
    chosen = {link.url for link in links}
    if not chosen <= candidates.keys():
        canonical = set(map(canonicalize_url, chosen))
        return [url for url in candidates if canonicalize_url(url) in canonical]
    return [url for url in candidates if url in chosen]
