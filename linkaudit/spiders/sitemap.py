"""`scrapy crawl sitemap -a sitemap=...`"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from scrapy.http import Response
from scrapy.spiders import SitemapSpider

from linkaudit.core.models import Link, LinkKind, Target
from linkaudit.spiders.base import AuditSpider


class SitemapAuditSpider(AuditSpider, SitemapSpider):
    """`sitemap_follow`, `sitemap_filter` and `sitemap_rules` choose among the entries, as in any SitemapSpider."""

    name = "sitemap"
    start_option = "sitemap"

    def start_values(self) -> Sequence[str]:
        return self.sitemap_urls

    def sitemap_entries(self, entries: Sequence[Link]) -> Sequence[Link]:
        if not self.is_subclassed():
            return entries
        kept = {entry["loc"] for entry in self.sitemap_filter({"loc": link.href} for link in entries)}
        return [link for link in entries if link.href in kept and self._is_wanted(link)]

    def _is_wanted(self, link: Link) -> bool:
        if link.kind == LinkKind.SITEMAP:
            return any(re.search(pattern, link.href) for pattern in self.sitemap_follow)
        return link.kind != LinkKind.ENTRY or any(re.search(pattern, link.href) for pattern, _ in self.sitemap_rules)

    def callback_for(self, target: Target) -> Callable[[Response], Any] | None:
        callbacks = (self.bound(callback) for pattern, callback in self.sitemap_rules if re.search(pattern, target.url))
        return next(callbacks, None)

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """The page's links are recorded already."""
