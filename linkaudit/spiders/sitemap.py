"""`scrapy crawl sitemap -a sitemap=...`"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from scrapy.http import Response
from scrapy.spiders import SitemapSpider

from linkaudit.core.flags import Markup
from linkaudit.core.models import Link, Target
from linkaudit.spiders.base import AuditSpider


class SitemapAuditSpider(AuditSpider, SitemapSpider):
    """Its `sitemap_*` attributes choose among the entries, as in any SitemapSpider."""

    name = "sitemap"
    start_option = "sitemap"
    own_arguments = ("sitemap_alternate_links",)
    sitemap_alternate_links = True  # they are links of the sitemap like any other

    @cached_property
    def inspects_pages(self) -> bool:
        return self._overrides(
            SitemapAuditSpider, "start", "sitemap_rules", "sitemap_follow", "sitemap_filter", "parse"
        )

    def start_values(self) -> Sequence[str]:
        return self.sitemap_urls

    def sitemap_entries(self, entries: Iterable[Link]) -> Iterator[Link]:
        links = defaultdict[str, list[Link]](list)

        def offered() -> Iterator[dict[str, Any]]:
            for link in filter(self._is_wanted, entries):
                links[link.href].append(link)
                yield {"loc": link.href}

        for entry in self.sitemap_filter(offered()):
            yield from links.pop(entry["loc"], ())

    def _is_wanted(self, link: Link) -> bool:
        if link.kind & Markup.ALTERNATE and str(self.sitemap_alternate_links).lower() in ("false", "0", "no", ""):
            return False
        if link.kind & Markup.SITEMAP:
            return any(re.search(pattern, link.href) for pattern in self.sitemap_follow)
        return not link.kind & Markup.LISTED or any(re.search(pattern, link.href) for pattern, _ in self.sitemap_rules)

    def callback_for(self, target: Target) -> Callable[[Response], Any] | None:
        callbacks = (self.bound(callback) for pattern, callback in self.sitemap_rules if re.search(pattern, target.url))
        return next(callbacks, None)

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """The page's links are recorded already."""
