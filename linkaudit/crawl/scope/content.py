"""The site's pages that are not content: an application's tools, and other views of a page that was read."""

from collections.abc import Iterator

from scrapy.http import Response

from linkaudit.core import applications, urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, Failure, FailureCode, PageFeatures, Target
from linkaudit.core.urls.patterns import PARAMETERS, parameters
from linkaudit.crawl.part import CrawlPart
from linkaudit.options.ignore_table import matches_any
from linkaudit.parsers.phrases import word_hashes
from linkaudit.store.state import APPLICATIONS

_PAGES_SEARCHED = 20  # for an application's headers and links. Its generator tag counts on any page
_TOOL = Failure(FailureCode.NOT_CONTENT, "was not requested, as it is one of the application's tools")


class ContentFilter(CrawlPart):
    def _set_up(self) -> None:
        self._applications = {one.name: one for one in applications.named(self.store.state.get(APPLICATIONS))}
        self._pages_seen = 0
        self._last_generator = ""

    def is_forced(self, url: str) -> bool:
        """True if the URL is content whatever it shows."""
        return self.site.is_folder or self.options.read_all or matches_any(self.options.read, url)

    def _is_exempt(self, target: Target) -> bool:
        return bool(target.need & (Need.START_URL | Markup.LISTED)) or self.is_forced(target.url)

    def refusal(self, target: Target) -> Failure | None:
        """For a URL of the site."""
        url = target.url
        if self._is_exempt(target) or any(rule.allow_unsafe and rule.matches(url) for rule in self.options.rule):
            return None
        is_in_toolbars_only = target.need & (Markup.IN_TOOLBAR | Need.CHECK_SOFT_404 | Markup.LOAD) == Markup.IN_TOOLBAR
        is_tool = any(applications.matches(one.not_requested, url) for one in self._applications.values())
        return _TOOL if is_in_toolbars_only or is_tool else None

    def is_content(self, target: Target, document: Document, features: PageFeatures, response: Response) -> bool:
        self._recognize(document, features, response)
        if self._is_exempt(target):
            return True
        running = self._applications.values()
        if any(applications.matches([*one.not_read, *one.not_requested], target.url) for one in running):
            return False
        if "nofollow" in features.robots and any(one.tools_say_nofollow for one in running):
            start = self._features_of(self.site.home)
            return start is None or "nofollow" in start.robots
        is_marked = target.need & Markup.NOFOLLOW or features.noindex or "nofollow" in features.robots
        return not (is_marked and any(self._is_view_of(url, features) for url in _viewed_pages(target.url, features)))

    def _features_of(self, url: str) -> PageFeatures | None:
        """None unless the page was read."""
        page, documents = self.targets.find(url), self.store.documents
        return documents.features(page.id) if page and documents.has_links(page.id) else None

    def _is_view_of(self, url: str, view: PageFeatures) -> bool:
        """True if that page was read, and the view is named after it."""
        if (features := self._features_of(url)) is None:
            return False
        words = word_hashes(f"{view.title} {view.heading}")
        return any(word_hashes(name) <= words for name in (features.title, features.heading) if name)

    def _recognize(self, document: Document, features: PageFeatures, response: Response) -> None:
        self._pages_seen += 1
        if self._pages_seen > _PAGES_SEARCHED and features.generator == self._last_generator:
            return
        self._last_generator = features.generator
        signs = {"generator": features.generator}
        if self._pages_seen <= _PAGES_SEARCHED:
            fields = (b"%s: %s" % (name, value) for name, values in response.headers.items() for value in values)
            signs["header"] = b"\n".join(fields).decode("latin-1")
            signs["link"] = "\n".join(link.href for link in document.links if link.kind & Markup.LOAD)
        for one in applications.recognize(**signs):
            if one.name not in self._applications:
                self._applications[one.name] = one
                self.store.state.set(APPLICATIONS, " ".join(self._applications))


def _viewed_pages(url: str, features: PageFeatures) -> Iterator[str]:
    """The pages whose history, editor or old version the URL may be."""
    address, views, pairs = urls.without_query(url), PARAMETERS["views"], list(parameters(url))
    rest = [pair for name, pair in pairs if name not in views and pair.partition("=")[2].lower() not in views]
    if len(rest) < len(pairs):
        yield from (f"{address}?{'&'.join(rest)}".rstrip("?"), address)
        yield from filter(None, [features.canonical] * (features.canonical != url))
    elif urls.last_segment(url).lower() in views and not urls.is_home(parent := urls.parent_of(url)):
        yield from (parent, parent.rstrip("/"))
