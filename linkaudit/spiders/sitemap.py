"""`scrapy crawl sitemap -a sitemap=...`"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from scrapy.http import Response
from scrapy.spiders import SitemapSpider

from linkaudit.core.models import Link, LinkKind, Target
from linkaudit.download.internals import follows_sitemap, sitemap_callback
from linkaudit.spiders.base import AuditSpider


class SitemapAuditSpider(AuditSpider, SitemapSpider):
    """`sitemap_follow`, `sitemap_filter` and `sitemap_rules` choose among the entries, as in any SitemapSpider."""

    name = "sitemap"

    def default_options(self) -> dict[str, Any]:
        return {"sitemap": self.sitemap_urls[0]} if self.sitemap_urls else {}

    def sitemap_entries(self, entries: list[Link]) -> list[Link]:
        kept = {entry["loc"] for entry in self.sitemap_filter({"loc": link[0]} for link in entries)}
        return [link for link in entries if link[0] in kept and self._is_wanted(link[0], link[1])]

    def _is_wanted(self, href: str, kind: int) -> bool:
        if kind == LinkKind.SITEMAP:
            return follows_sitemap(self, href)
        return kind != LinkKind.ENTRY or sitemap_callback(self, href) is not None

    def callback_for(self, target: Target) -> Callable[[Response], Any] | None:
        callback = sitemap_callback(self, target.url)
        return None if getattr(callback, "__func__", None) is SitemapAuditSpider.parse else callback

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """The page's links are recorded already."""
        return None
