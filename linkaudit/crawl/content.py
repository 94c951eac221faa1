"""Which of the site's pages are content, and are read for links. The others are only checked, or skipped."""

from enum import Enum, auto

from scrapy.http import Response

from linkaudit.checks.context import AuditContext
from linkaudit.core import applications
from linkaudit.core.models import Document, Failure, FailureCode, FetchResult, Need, PageFeatures, Target
from linkaudit.core.options.ignore import matches_any
from linkaudit.core.patterns import is_numbered_page
from linkaudit.crawl.sampling import Sampler
from linkaudit.store.state import APPLICATIONS

_HIDDEN_KEY = "hidden_from_robots"  # in the audit's state
_PAGES_SEARCHED = 20  # for an application's headers and links. Its generator tag counts on any page
_REPEATS = Failure(FailureCode.NOT_CONTENT, "was not requested, as a sample of URLs like it showed nothing new")
_TOOL = Failure(FailureCode.NOT_CONTENT, "was not requested, as it is one of the application's tools")


class Reading(Enum):
    NEW = auto()  # it is read, and shows something that no other page did
    REPEATED = auto()  # it is read as part of a sample
    FOLLOWED = auto()  # its links only lead us to other pages, and get no rows
    NONE = auto()


class ContentFilter:
    def __init__(self, context: AuditContext) -> None:
        self._options = context.options
        self._site = context.site
        self._state = state = context.store.state
        self._sampler = Sampler(context.store)
        self._applications = {one.name: one for one in applications.named(state.get(APPLICATIONS))}
        self._is_hidden = bool(state.get(_HIDDEN_KEY))  # the start page says noindex or nofollow, as on a staging site
        self._start_refresh: str | None = None
        self._pages_seen = 0
        self._last_generator = ""

    def is_forced(self, url: str) -> bool:
        """True if an option says to treat the URL as content."""
        return self._options.read_all or matches_any(self._options.read, url)

    def _is_exempt(self, target: Target) -> bool:
        return bool(target.need & (Need.START_URL | Need.LISTED)) or self._site.is_folder or self.is_forced(target.url)

    def refusal(self, target: Target) -> Failure | None:
        """For a URL of the site."""
        if self._is_exempt(target) or any(
            rule.allow_unsafe and rule.matches(target.url) for rule in self._options.rule
        ):
            return None
        is_in_toolbars_only = target.need & (Need.IN_TOOLBAR | Need.CHECK_SOFT_404 | Need.LOAD) == Need.IN_TOOLBAR
        if is_in_toolbars_only or any(
            applications.matches(one.not_requested, target.url) for one in self._applications.values()
        ):
            return _TOOL
        is_page = target.need & Need.VISIT and not target.need & Need.LOAD
        return _REPEATS if is_page and self._sampler.stops_requesting(target) else None

    def reading_of(self, target: Target, document: Document, features: PageFeatures, response: Response) -> Reading:
        self._recognize(document, features, response)
        robots = set(features.robots.split())
        if target.need & Need.START_URL or target.url == self._start_refresh:
            self._start_refresh = features.refresh  # a start page that only forwards says nothing about the site
            self._is_hidden |= bool(robots - {"follow"})
            self._state.set(_HIDDEN_KEY, "yes" * self._is_hidden)
            return Reading.NEW
        if self._is_exempt(target):
            return Reading.NEW
        running = self._applications.values()
        if any(applications.matches([*one.not_read, *one.not_requested], target.url) for one in running):
            return Reading.NONE
        has_meaning = not (self._is_hidden or any(one.robots_mark_content for one in running))
        is_marked = has_meaning and bool(robots - {"follow"})
        is_followed = is_marked and "nofollow" not in robots and ("follow" in robots or is_numbered_page(target.url))
        if self._sampler.add(target, document, is_content=is_followed or not is_marked) and not is_marked:
            return Reading.NEW
        if self._sampler.stops_reading(target) or (is_marked and not is_followed):
            return Reading.NONE
        return Reading.FOLLOWED if is_followed else Reading.REPEATED

    def note_unread(self, target: Target, result: FetchResult) -> None:
        self._sampler.add_unread(target, result)

    def _recognize(self, document: Document, features: PageFeatures, response: Response) -> None:
        self._pages_seen += 1
        if self._pages_seen > _PAGES_SEARCHED and features.generator == self._last_generator:
            return
        self._last_generator = features.generator
        signs = {"generator": features.generator}
        if self._pages_seen <= _PAGES_SEARCHED:
            fields = (b"%s: %s" % (name, value) for name, values in response.headers.items() for value in values)
            signs["header"] = b"\n".join(fields).decode("latin-1")
            signs["link"] = "\n".join(link.href for link in document.links if link.kind & Need.LOAD)
        for one in applications.recognize(**signs):
            if one.name not in self._applications:
                self._applications[one.name] = one
                self._state.set(APPLICATIONS, " ".join(self._applications))
