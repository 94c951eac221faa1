"""The link extractor of the default rule."""

from scrapy.http import Response
from scrapy.link import Link

CANDIDATES_KEY = "linkaudit_candidates"


class PageLinkExtractor:
    """Gives a rule the site's pages that this page links to and that aren't yet due to be read.

    They come from the one parse that the audit has made, so nothing is parsed or resolved twice.
    """

    def extract_links(self, response: Response) -> list[Link]:
        return [Link(url, text) for url, text in response.meta.get(CANDIDATES_KEY, {}).items()]
