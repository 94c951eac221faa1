"""The base class of the objects that make up a crawl."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from linkaudit.crawl.controller import Crawl


class CrawlPart:
    """It finds the other parts in `crawl`, as a Scrapy component finds others in the crawler."""

    def __init__(self, crawl: "Crawl") -> None:
        self.crawl = crawl
        self.context = context = crawl.context
        self.options = context.options
        self.site = context.site
        self.credentials = context.credentials
        self.store = context.store
        self.targets = context.store.targets
        self._set_up()

    def _set_up(self) -> None:
        """For a part's own state. The parts that `Crawl` creates after it don't exist yet."""
