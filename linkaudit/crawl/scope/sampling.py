"""A URL pattern is read while its pages show something new, and no longer after a long run of pages that don't.

New is a link target outside the pattern, or a word. URLs wait for the next round, which begins when the site has no
other work, and a page is compared only with earlier rounds. So the order of responses has no part in what is read.
"""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import unquote

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Failure, FailureCode, FetchResult, PageFeatures, Target
from linkaudit.core.urls.patterns import ANY, Pattern, id_values, pattern_of, pattern_or_path
from linkaudit.crawl.part import CrawlPart
from linkaudit.parsers.phrases import address_words

WAITING = Failure(FailureCode.WAITING, "the audit ended before this link was checked")
_NOTHING_NEW = FetchResult(
    failure=Failure(FailureCode.NOT_CONTENT, "was not requested, as a long run of pages like it showed nothing new")
)
_RUN, _RUN_FOR_EACH_FIND = 60, 3  # pages. The more a pattern has shown, the longer a run it takes to stop it
_USUAL_DEPTH = 20
_QUERIES_COUNTED = 2000
_RECORD_NUMBER = re.compile(r"\d{1,7}")  # a longer one may be a date or a time
_CACHE_BUSTER = re.compile(r"[?&=](?:1\d{9}(?:\d{3})?|0\.\d{6,})(?:&|$)")
_WORDS_KEPT = 2_000_000  # past it they are forgotten, which can only make pages seem new


@dataclass(slots=True, eq=False)
class _Sample:
    waiting: list[tuple[int, str, int]] = field(default_factory=list)  # a heap of round, URL and id
    run: int = 0  # pages since the last round that found something
    finds: int = 0  # pages that showed something new

    @property
    def room(self) -> int:
        return max(_RUN, _RUN_FOR_EACH_FIND * self.finds) - self.run


def is_sampled(url: str, depth: int, source_url: str) -> bool:
    """Whether the URL's pattern may have no end. Numbered records end, unless each leads on to the next."""
    pattern = pattern_of(url)
    if pattern is None or urls.names_a_file(url):
        return False
    is_record = (
        not pattern.names and pattern.path.count(ANY) == 1 and _RECORD_NUMBER.fullmatch("-".join(id_values(url)))
    )
    return not is_record or (depth > _USUAL_DEPTH and pattern == pattern_of(source_url))


def _key(url: str) -> Pattern:
    pattern = pattern_or_path(url)
    return pattern._replace(names=tuple(sorted(set(pattern.names))))


def _simplest_first(entry: tuple[str, object]) -> tuple[int, str]:
    return entry[0].count("="), entry[0]


class Sampler(CrawlPart):
    def _set_up(self) -> None:
        self._samples: dict[Pattern, _Sample] = {}
        self._names = defaultdict[Pattern, set[str]](set)  # the parameters that each path has had
        self._active: set[_Sample] = set()
        self._round = 0
        self._last_id = self.targets.last_id  # of the targets that were known before this round
        self._words: set[int] = set()
        self._linked_from = defaultdict[int, set[tuple[Pattern, bool]]](set)  # each with whether it repeats their ids
        self._queries = Counter[Pattern]()  # the new targets of each pattern that has a query
        self._archives: set[Pattern] = set()  # those whose pages' own files are finds
        self._own_files: dict[int, Pattern] = {}  # downloads that are named after their page, until they have a result
        # Of this round:
        self._without_files: set[Pattern] = set()
        self._new_queries: set[tuple[Pattern, int]] = set()
        self._added: list[tuple[str, int]] = []
        self._new_words: set[int] = set()
        self._results: list[tuple[str, set[int]]] = []  # each page's URL, and the hashes of what was new on it
        self._credited: set[Pattern] = set()
        self._promised: set[int] = set()

    def resume(self) -> None:
        """What earlier runs had found is not stored, so everything that waits is read."""
        self._promised.update(target.id for target in self.targets.failed_with(FailureCode.WAITING))

    def add(self, url: str, id_: int) -> None:
        self._added.append((url, id_))

    def note_page(self, target: Target, features: PageFeatures, link_ids: Collection[int]) -> bool:
        """For a page of the site whose links were read. Returns whether it showed something new."""
        key = _key(target.url)
        words = {hash((key.path, word)) for word in set(features.vocabulary) - address_words(target.url)}
        if not target.is_sampled:
            self._new_words |= words
            return True
        self._new_words |= (words := words - self._words)
        return self._note(target, link_ids, words)

    def note_other(self, target: Target, result: FetchResult) -> None:
        """For any other result. Files and errors hold no links, so their pattern is checked to its end."""
        if result.location and (end := self.targets.id_and_need(urls.without_fragment(result.location))):
            self._note(target, [end[0]], set())
            return
        sources = self._linked_from.pop(target.id, ())
        if result.status in (404, 410):
            self._credited.update(source for source, repeats_ids in sources if not repeats_ids)
        elif result.succeeded and result.is_html and target.need & Need.CRAWL:
            self._results.append((target.url, set()))

    def _note(self, page: Target, link_ids: Collection[int], new_words: set[int]) -> bool:
        key, new = _key(page.url), set(new_words)
        linked = self.targets.new_or_waiting(link_ids, self._last_id)
        others = [one for one in linked if one.url not in self.site or _key(one.url)[:2] != key[:2]]
        page_ids, has_file = set(id_values(page.url)), False
        for target in (one for one in others if one.id > self._last_id):
            repeats_ids = page_ids <= set(id_values(target.url))
            if page_ids and repeats_ids and urls.is_download(target.url) and not target.need & Markup.LOAD:
                self._own_files[target.id], has_file = key, True
                if key not in self._archives:
                    continue
            word = hash(_CACHE_BUSTER.sub("", target.url))  # a file is new once, whatever time its URL has
            if word not in self._words and self._is_find(target, page.url, repeats_ids):
                self._new_words.add(word)
                new.add(word)
            if target.need & Need.SAMPLED:  # it is a find if it shows something new itself
                self._linked_from[target.id].add((key, repeats_ids))
        if not has_file:
            self._without_files.add(key)
        sources = self._linked_from.pop(page.id, ())
        if new:
            self._credited.update(source for source, _ in sources)
            self._promised.update(target.id for target in others)
        self._results.append((page.url, new))
        return bool(new)

    def _is_find(self, target: Target, page_url: str, repeats_ids: bool) -> bool:
        """Not a link that each page has for itself: to share it, to export it, or to count its visit."""
        url = target.url
        shares_page = unquote(urls.path_and_query(page_url)) in unquote(unquote(url.partition("?")[2]))
        if shares_page or not url.startswith(urls.WEB):
            return False
        if "?" in url:  # a captcha or an advertisement has a new value each time
            self._new_queries.add((_key(url), target.id))
            if self._queries[_key(url)] > _QUERIES_COUNTED:
                return False
        if target.need & Markup.LOAD or urls.is_download(url) or url not in self.site or pattern_of(url) is None:
            return True
        return target.need & (Need.CRAWL | Need.SAMPLED) == Need.CRAWL and not repeats_ids

    def next_round(self) -> None:
        """For when the site has no pending URL."""
        if not (self._added or self._results or self._promised or self._credited or self._active):
            return
        self._count_results()
        for url, id_ in sorted(self._added, key=_simplest_first):
            sample = self._sample_for(_key(url))
            heapq.heappush(sample.waiting, (self._round, url, id_))
            self._active.add(sample)
        self._words = self._words if len(self._words) < _WORDS_KEPT else set()
        self._words |= self._new_words
        self._queries.update(key for key, _ in self._new_queries)
        self._new_queries.clear()
        self._find_archives()
        self._round, self._last_id = self._round + 1, self.targets.last_id
        for id_ in self._promised:
            self._release(id_)
        for sample in self._active:
            room = sample.room
            while sample.waiting and room > 0:
                room -= self._release(heapq.heappop(sample.waiting)[2])
        self._active = {sample for sample in self._active if sample.waiting and sample.room > 0}
        self._added, self._new_words, self._results, self._credited, self._promised = [], set(), [], set(), set()

    def _find_archives(self) -> None:
        """A calendar has an export for every page. It makes them on request, so they have no validators."""
        self._archives |= self._without_files
        self._without_files.clear()
        for id_ in list(self._own_files):
            if result := self.targets.get(id_).result:
                key = self._own_files.pop(id_)
                if result.etag or result.modified or not result.succeeded:
                    self._archives.add(key)

    def _count_results(self) -> None:
        seen: set[int] = set()
        for url, new in sorted(self._results, key=_simplest_first):
            is_find = not new <= seen  # several pages of a round may show the same thing
            sample = self._sample_for(_key(url), is_find)
            sample.run += 1
            sample.finds += is_find
            self._credited.update([_key(url)] * is_find)
            seen |= new
        for key in self._credited:
            sample = self._sample_for(key, True)
            sample.run = 0
            self._active.add(sample)

    def _sample_for(self, key: Pattern, has_found: bool = False) -> _Sample:
        """Filters combine into countless patterns, so those that only combine known ones share a sample at first."""
        whole = key.with_any_query
        if key not in self._samples and not has_found and len(key.names) > 1 and self._names[whole] >= set(key.names):
            key = whole
        self._names[whole].update(key.names)
        return self._samples.get(key) or self._samples.setdefault(key, _Sample())

    def _release(self, id_: int) -> bool:
        target = self.targets.get(id_)
        is_waiting = target.result is not None and target.result.failed_with(FailureCode.WAITING)
        if is_waiting:
            self.crawl.frontier.requeue(target, is_held=self.crawl.frontier.holds_pages)
        return is_waiting

    def finish(self) -> None:
        for target in self.targets.failed_with(FailureCode.WAITING) if self._round else ():
            self.crawl.frontier.set_result(target, _NOTHING_NEW)
