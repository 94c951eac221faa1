"""Noticing a link that acts though nothing in it says so, and sending no more like it.

With a login, the URLs of a pattern are requested one at a time until they have returned content.
"""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import lru_cache

from scrapy.http import Response

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import Document, Failure, FailureCode, FetchResult, Target
from linkaudit.core.urls.patterns import ANY, parts_of, without_ids, without_state
from linkaudit.crawl.hosts.limiter import HostQueue
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.session.cookies import sets_new_cookie
from linkaudit.detect import action_responses, login
from linkaudit.detect.actions import is_loaded
from linkaudit.parsers.html import members
from linkaudit.parsers.html.page import parse, visible_text
from linkaudit.parsers.phrases import word_hashes

_LIKE_AN_ACTION = FetchResult(
    observed=Observed.ACTS,
    failure=Failure(FailureCode.UNSAFE, "was not requested, as a link like it seemed to change something"),
)
_BRIEF = 400  # characters of a page that only forwards
_NOTICE = 250  # characters of a page that only holds a message
_MAX_PARTS = 8  # that are varied in turn
_BUTTONS = 3  # links with one text. That many must return content, as a button may do nothing for some records
_DELETED_RECORDS = 4  # that may lead to the home page before any returns content


@dataclass(slots=True)
class _Pattern:
    pages: int = 0  # responses with content
    label: str | None = None
    has_titles: bool = False  # its links have different texts, as those of records do
    links: int = 0
    redirects: dict[int, tuple[Target, FetchResult, str]] = field(default_factory=dict)  # those that showed nothing
    actions: list[str] = field(default_factory=list)  # its URLs that seemed to act

    @property
    def has_content(self) -> bool:
        return self.pages >= (1 if self.has_titles else _BUTTONS)


@lru_cache(maxsize=4096)
def _keys_of(url: str) -> tuple[str, ...]:
    """The URL without its ids. If it has none, any one of its words may name a record."""
    own = without_state(url)
    parts = list(parts_of(own))
    variants = [] if any(part.has_id for part in parts) else [part.replaced(own, ANY) for part in parts[-_MAX_PARTS:]]
    keys = (without_ids(urls.path_and_query(one)) for one in (own, *variants))
    return tuple(key for index, key in enumerate(keys) if not index or re.search(r"\w", key))


class ActionGuard(CrawlPart):
    def _set_up(self) -> None:
        self._patterns = defaultdict[str, _Pattern](_Pattern)
        self._sources: dict[str, str] = {}  # the first page that linked to each URL
        self._labels: dict[str, str] = {}  # the text of that link, without digits
        self._in_heads: set[str] = set()  # refreshes, feeds and the like, which programs request without a click
        self._for_visitors: set[str] = set()  # links that only pages without the login have, such as "Register"
        self._shown: set[int] = set()  # the hashes of pages' titles, and of the messages that they show by themselves
        self._busy: dict[str, int] = {}  # by key, the id of the target that is under way
        self._waiting: dict[str, deque[tuple[Target, HostQueue]]] = {}
        self._acted: dict[str, FetchResult] = {}
        if self.credentials:  # a nightly audit must not act again each night
            for store in filter(None, (self.store.previous(), self.store)):
                for target in store.targets.observed_as(Observed.ACTS):
                    self._add_action(target.url, target.result if store is self.store else _LIKE_AN_ACTION)

    def note_links(self, page: str, document: Document) -> None:
        source = self.targets.find(page)
        is_anonymous = source and source.result and source.result.anonymous
        for link, url in zip(document.links, self.crawl.redactor.followed_urls(document, page), strict=True):
            if not is_anonymous:
                self._for_visitors.discard(url)
            elif url not in self._sources:
                self._for_visitors.add(url)
            if url and link.element in ("meta", "link"):
                self._in_heads.add(url)
            elif url and url not in self._sources:
                self._sources[url], label = page, re.sub(r"[\d\s]+", "", link.text)
                self._labels[url] = label
                for pattern in map(self._patterns.__getitem__, (*_keys_of(url), self._label_key(url))):
                    pattern.has_titles |= pattern.label not in (None, label)
                    pattern.label, pattern.links = label, pattern.links + 1
                self._patterns[self._label_key(url)].actions += [url] * (url in self._acted)

    def _label_key(self, url: str) -> str:
        return f"{_keys_of(url)[0]} {self._labels.get(url)}"

    def _keys(self, url: str) -> tuple[str, ...]:
        """One script may show a record under its title, and act under a button's text."""
        keys, own = _keys_of(url), self._label_key(url)
        return (own,) if self._patterns[keys[0]].has_titles and self._patterns[own].links >= _BUTTONS else keys

    def _doubtful_keys(self, target: Target) -> list[str]:
        url, need, url_filter = target.url, target.need, self.crawl.filter
        if need & (Need.START_URL | Markup.LISTED | Markup.SITEMAP) or is_loaded(need):
            return []
        if url in self._in_heads or not url_filter.has_login(url, need) or url_filter.is_allowed_by_rule(url):
            return []
        keys = self._keys(url)
        is_known = self._patterns[keys[0]].has_content
        return [] if is_known else [key for key in keys if not self._patterns[key].has_content]

    def result_for(self, target: Target) -> FetchResult | None:
        """For a URL that must not be requested, or not again."""
        url = target.url
        if url in self._acted and not (target.need & Need.START_URL or self.crawl.filter.is_allowed_by_rule(url)):
            return self._acted[url]
        return _LIKE_AN_ACTION if any(map(self._is_stopped, self._doubtful_keys(target))) else None

    def _is_stopped(self, key: str) -> bool:
        """A deleted record may send us back to its list as well, so a list of titles gets a second request."""
        pattern = self._patterns[key]
        return sum(key in self._keys(url) for url in pattern.actions) > pattern.has_titles

    def holds(self, target: Target, queue: HostQueue) -> bool:
        """True if it must wait for another of its pattern. If not, it is taken to be under way."""
        keys = self._doubtful_keys(target)
        if busy := next((key for key in keys if self._busy.get(key, target.id) != target.id), None):
            self._waiting.setdefault(busy, deque()).append((target, queue))
        else:
            self._busy.update(dict.fromkeys(keys, target.id))
        return busy is not None

    def is_sent_once(self, target: Target) -> bool:
        """A button may have acted before its server failed."""
        return self.is_under_way(target) and self._has_buttons(target.url)

    def is_under_way(self, target: Target) -> bool:
        return target.id in self._busy.values()

    def release(self) -> None:
        """Put the next target of each pattern that has none under way back at the head of its queue."""
        for key in [key for key in self._waiting if key not in self._busy]:
            target, queue = self._waiting[key].popleft()
            queue.targets.appendleft(target)
            self.crawl.hosts.wake(queue)
            if not self._waiting[key]:
                del self._waiting[key]

    def judged(self, target: Target, result: FetchResult, response: Response | None) -> FetchResult:
        """For each result on the site, before it is recorded. The page that an action returns is not read."""
        if self.is_under_way(target):
            self._busy = {key: id_ for key, id_ in self._busy.items() if id_ != target.id}
            self.crawl.hosts.wake_host(self.crawl.hosts.site)
            if result.method and not result.failure and (result.status or 500) < 400:
                url, page = target.url, result.features
                end = result.location or (page and page.length < _BRIEF and page.forwards_to)
                acts = self._redirect_acts(target, result, end, response) if end else self._page_acts(url, result)
                result = result if acts is None else self._conclude(target, result, acts)
        elif result.document:
            self._shown.update(map(hash, result.document.messages))
        if page := result.features:
            self._shown.add(hash((page.title, page.heading)))
        return result

    def _page_acts(self, url: str, result: FetchResult) -> bool:
        """An action has no page of its own: its message stands nearly alone, or on a page that has another address."""
        page, messages = result.features, result.document.messages if result.document else ()
        is_own_page = page and page.length >= _NOTICE and hash((page.title, page.heading)) not in self._shown
        has_message = not (is_own_page or self._has_titles(url) or self._shown.issuperset(map(hash, messages)))
        may_acknowledge = result.size != 0 or self._has_buttons(url)
        is_acknowledged = may_acknowledge and action_responses.is_acknowledgement(url, result)
        return self._is_one_of_many(url) and (has_message or is_acknowledged)

    def _redirect_acts(
        self, target: Target, result: FetchResult, location: str, response: Response | None
    ) -> bool | None:
        """None if it shows neither an action nor content."""
        url, end, source = target.url, urls.without_fragment(location), self._sources.get(target.url, "")
        self._sources.setdefault(end, source)
        if self.crawl.filter.is_login_page(end) or login.remembers(url, end) or _keys_of(end)[0] == _keys_of(url)[0]:
            return None
        is_back = end == source and self._has_buttons(url)
        is_button = is_back and self._labels.get(url, "").isalpha()
        is_permalink = not is_button and action_responses.is_permalink(url, location, source)
        # A link that only leads to a page which has links of its own is there for another purpose.
        returns = not is_permalink and any(map(self._is_linked, action_responses.pages_shown_by(url, end, source)))
        if not action_responses.is_temporary(url, end, result):
            return is_back if is_back or not (returns or urls.is_same_path(url, end)) else None
        if response and sets_new_cookie(response) and not urls.is_download(end):
            return True
        if is_permalink:
            return False
        if url not in self._for_visitors and (self._is_one_of_many(url) or "?" in url):
            may_be_deleted = self._has_titles(url) and urls.points_home(end)
            if returns and self._is_one_of_many(url) and not may_be_deleted:
                return True
            search = self._look_for_message(target, result, end, may_be_deleted)
            self.crawl.tasks.start(search, pause=self.crawl.hosts.site)
        return None

    def _is_one_of_many(self, url: str) -> bool:
        """A URL with no id and no others like it is more often an old address than an action."""
        return self._has_buttons(url) or action_responses.names_a_record(url)

    def _has_titles(self, url: str) -> bool:
        return self._patterns[self._keys(url)[0]].has_titles

    def _is_linked(self, url: str) -> bool:
        known = self.targets.id_and_need(url)
        return bool(known and known[1] & Markup.LINKED) or url == f"{urls.origin_of(self.site.home)}/"

    def _has_buttons(self, url: str) -> bool:
        """True if several links like it have the same text."""
        return any(one.links > 1 and not one.has_titles for one in map(self._patterns.__getitem__, self._keys(url)))

    async def _look_for_message(self, target: Target, result: FetchResult, end: str, may_be_deleted: bool) -> None:
        url_filter = self.crawl.filter
        await self.crawl.login_pages.examined(end)
        if url_filter.is_login_page(end):
            return
        is_page = end in self.site and not (urls.names_a_file(end) or end in self._acted)
        is_read = is_page and url_filter.has_login(end, Markup.VISIT) and not url_filter.refusal(end, Markup.VISIT)
        if is_read and await self._shows_once(end):
            self.crawl.frontier.set_result(target, self._conclude(target, result, True))
            return
        # Links to records lead to different pages, so the next redirects decide.
        for pattern in map(self._patterns.__getitem__, self._keys(target.url)):
            pattern.redirects[target.id] = (target, result, end)
            acts = is_page and all(other == end for _, _, other in pattern.redirects.values())
            is_decided = len(pattern.redirects) > (_DELETED_RECORDS if acts and may_be_deleted else 1)
            if is_decided and not pattern.has_content:
                for one, redirect, _ in pattern.redirects.values():
                    self.crawl.frontier.set_result(one, self._conclude(one, redirect, acts))
                pattern.redirects = {target.id: (target, result, end)}
                return

    async def _shows_once(self, url: str) -> bool:
        """A message about the last request is gone the second time, though other words may change too."""
        replies = [await self.crawl.internal.get(url, Need.ANCHORS) for _ in range(2)]
        pages = [(one.response.body, one.result.charset) for one in replies if one.result.features]
        if len(pages) < len(replies):
            return False
        words = [word_hashes(visible_text(*page)) for page in pages]
        messages = [set(members.messages(parse(*page))) for page in pages]
        return words[0] > words[1] or messages[0] > messages[1]

    def _conclude(self, target: Target, result: FetchResult, acts: bool) -> FetchResult:
        if acts:
            result = result._replace(observed=result.observed | Observed.ACTS, document=None, has_body=False)
            self._add_action(target.url, result)
            return result
        keys = self._keys(target.url)
        for key in keys:
            self._patterns[key].pages += 1
        own = self._patterns[keys[0]]
        for url in (one for one in own.actions if own.has_content and self._keys(one)[0] == keys[0]):  # deleted records
            self._acted.pop(url, None)
            if (other := self.targets.find(url)) and other.result and other.was_requested:
                cleared = other.result._replace(observed=other.result.observed & ~Observed.ACTS)
                self.crawl.frontier.set_result(other, cleared)
        return result

    def _add_action(self, url: str, result: FetchResult | None) -> None:
        if url not in self._acted:
            for key in self._keys(url):
                self._patterns[key].actions.append(url)
        self._acted[url] = result or _LIKE_AN_ACTION
