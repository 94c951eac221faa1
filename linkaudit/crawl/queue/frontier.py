"""The URLs that an audit knows, and those that still need a request. They are kept in the store."""

from collections.abc import Iterable
from dataclasses import dataclass

from linkaudit import data
from linkaudit.checks.anchors.fragments import anchor_in
from linkaudit.checks.verdicts import failure_outcome
from linkaudit.core import limits, urls
from linkaudit.core.flags import Markup, Need, Observed
from linkaudit.core.models import Failure, FailureCode, FetchResult, Target
from linkaudit.core.urls.patterns import pattern_of
from linkaudit.crawl.hosts.limiter import HostQueue
from linkaudit.crawl.hosts.retries import unmet_needs
from linkaudit.crawl.outside import github
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.scope.filters import INVALID_URL

_BATCH = 200
_NOT_INHERITED = (
    Markup.LINKED | Markup.LISTED | Markup.ACTION_SIGNS | Need.AFTER_ANONYMOUS | Need.AFTER_LOGIN | Need.OUTSIDE_BASE
) | (Need.LAST_TRY | Markup.DEAD | Need.NEW_VISITOR | Markup.READ_ONLY | Markup.IN_TOOLBAR | Need.FROM_ITS_HOST)
_TOO_MANY_HOPS = Failure(FailureCode.TOO_MANY_HOPS, "comes after the last redirect that a browser would follow")


@dataclass(slots=True, eq=False)
class KnownUrl:
    """What each link to a URL needs to know of it. These are cached for as many URLs as fit in memory."""

    id: int
    url: str
    need: int
    may_read: bool


class Frontier(CrawlPart):
    def _set_up(self) -> None:
        self._exact_statuses = tuple(data.load("vendors")["exact_statuses"])
        self._loaded: dict[int, tuple[Target, HostQueue]] = {}  # taken from the store, and with no result yet
        # With max_pages or max_depth, a page is held until the budget releases it.
        self.holds_pages = self.options.max_pages is not None or self.options.max_depth is not None
        self.known: dict[str, KnownUrl] = {}
        self._knows_all = not self.targets.last_id  # so a URL that is not in `known` is not in the store either
        self.pending = 0

    def clear_cache(self) -> None:
        self.known.clear()
        self._knows_all = False

    def resume(self) -> None:
        """Queues are assigned again, as the rules may have changed."""
        self.pending = self.targets.assign_queues(lambda url: self._announce(self._queue(url, 0)).key)

    def look_up(self, url: str) -> KnownUrl:
        """Its id is 0 until `require` has been called for it."""
        known = self.known.get(url)
        if known is None:
            is_new = self._knows_all and url.startswith(urls.WEB)
            id_, need = (0, 0) if is_new else self.targets.id_and_need(url) or (0, 0)
            may_read = not self.site.is_folder and self.crawl.filter.may_read(url)
            known = self.known[url] = KnownUrl(id_, url, need, may_read)
        return known

    def require(
        self,
        known: KnownUrl,
        need: int,
        depth: int,
        rule: int | None = None,
        *,
        hops: int = 0,
        refusal: Failure | None = None,
        is_released: bool = False,
    ) -> None:
        """Add to what is needed of a URL, and of wherever it is known to redirect."""
        is_held = self.holds_pages and bool(need & Need.CRAWL) and not is_released and not need & Need.START_URL
        known.need |= need
        if known.url.startswith(self._exact_statuses) or self.site.is_remapped(known.url):
            need &= ~Need.CHECK_SOFT_404
        if not known.id:
            target = Target(0, known.url, need, depth, hops, rule, is_held=is_held)
            self._add(target, refusal)
            known.id = target.id
            self._follow(target)
            return
        loaded = self._loaded.get(known.id)
        target = loaded[0] if loaded else self.targets.get(known.id)
        if target.was_requested:
            need &= ~Markup.ACTION_SIGNS  # too late for them, and they must not block a recheck
        added = need & ~target.need
        is_released = target.is_held and bool(need & Need.CRAWL) and not is_held
        is_shallower = bool(need & (Need.CRAWL | Markup.LISTED)) and depth < target.depth
        if not (added or hops < target.hops or is_released or is_shallower):
            return
        was_pending = target.result is None and not target.is_held
        target.need |= need
        target.hops = min(target.hops, hops)
        if added & Need.CRAWL:
            target.depth, target.rule = depth, rule
        elif is_shallower:
            target.depth = depth
        if target.result and self._is_outdated(target, target.result, added):
            target.result = None
        if is_released or (added & Need.CRAWL and not loaded and target.result is None):
            target.is_held = is_held
        self._save(target, was_pending)
        self._follow(target)

    def require_controls(self, controls: Iterable[tuple[str, int]], depth: int) -> None:
        for url, need in controls:
            self.require(self.look_up(url), need | Need.CONTROL, depth)

    def _add(self, target: Target, refusal: Failure | None) -> None:
        url = target.url
        if refusal != INVALID_URL:
            refusal = self.crawl.filter.refusal_by_options(url, target.need) or refusal
        if not refusal and target.hops > limits.REDIRECT_HOPS:
            refusal = _TOO_MANY_HOPS
        # An alias's sitemaps are the old site's own, and are read there.
        if refusal or (self.site.is_alias(url) and not target.need & Markup.SITEMAP):
            target.result = FetchResult(failure=refusal) if refusal else FetchResult(location=self.site.local(url))
            self.targets.add(target, failure_outcome=refusal and failure_outcome(refusal))
            return
        queue = self._queue(url, target.need)
        self.targets.add(target, queue.key)
        if not target.is_held:
            self.pending += 1
            queue.size += 1
            self._announce(queue)

    def _is_outdated(self, target: Target, result: FetchResult, added: int) -> bool:
        """Whether the result no longer meets what is needed of the URL."""
        if result.observed & Observed.ACTS:
            return False
        if result.failed_with(FailureCode.TOO_MANY_HOPS):
            return target.hops <= limits.REDIRECT_HOPS
        if result.failed_with(FailureCode.TRAP):
            return bool(added & Markup.LISTED)
        if result.failed_with(FailureCode.NOT_CONTENT, FailureCode.WAITING):
            return bool(added & (Markup.LISTED | Need.FROM_CONTENT | Markup.LOAD | Markup.VISIT))
        if result.failed_with(FailureCode.LOGIN_PAGE):
            return bool(added & Markup.LINKED)
        if result.observed & Observed.NOT_CONTENT and added & Markup.LISTED:
            return True
        if result.is_alias:
            return bool(added & Markup.SITEMAP)
        if result.method is None:
            depends_on_need = result.failed_with(FailureCode.UNSAFE, FailureCode.UNCHANGED)
            may_differ = added if depends_on_need else added & Need.START_URL
            return bool(may_differ) and not self.crawl.filter.refusal(target.url, target.need)
        if result.anonymous and not self.crawl.filter.is_anonymous(target.url, target.need):
            return True
        return bool(unmet_needs(target, result, target.url in self.site))

    def _save(self, target: Target, was_pending: bool) -> None:
        queue = self._queue(target.url, target.need) if target.result is None else None
        loaded = self._loaded.get(target.id)
        self.targets.update(target, loaded[1].key if loaded else queue.key if queue else "")
        is_pending = queue is not None and not target.is_held
        self.pending += is_pending - was_pending
        if queue and is_pending:
            self._announce(queue)

    def set_result(self, target: Target, result: FetchResult) -> None:
        target.result = result
        self.targets.record(target.id, result, result.failure and failure_outcome(result.failure))

    def requeue(self, target: Target, add: int = 0, drop: int = 0, is_held: bool = False) -> None:
        """Queue a target that has a result, is held or is under way, with the needs in `add` and none in `drop`."""
        self._unload(target)
        target.result, target.is_held = None, is_held
        target.need = (target.need | add) & ~drop
        if target.url in self.known:
            self.known[target.url].need = target.need
        self._save(target, was_pending=False)

    def retry(self, ids: Iterable[int]) -> None:
        """Request these again, with GET, to confirm their results."""
        for target in map(self.targets.get, ids):
            if target.result:
                target.rounds += 1
                self.requeue(target)

    def refetch(self, ids: Iterable[int], add: int = 0) -> None:
        """Request these as if they were new, with the needs in `add` as well."""
        for target in map(self.targets.get, sorted(ids)):
            self.store.documents.delete(target.id)
            if target.result:
                target.rounds = 0
                self.requeue(target, add, drop=Need.LAST_TRY)

    def _unload(self, target: Target) -> None:
        if loaded := self._loaded.pop(target.id, None):
            loaded[1].loaded -= 1
            self.pending -= 1

    def _queue(self, url: str, need: int) -> HostQueue:
        return self.crawl.hosts.queue_for(github.API if self.is_for_github(url, need) else url, url in self.site)

    def is_for_github(self, url: str, need: int) -> bool:
        """Such links wait in the queue of its API, which a rate limit on its pages doesn't pause."""
        return github.may_decide(url, need) and not (self.site.owns(url) or self.credentials.apply_to(url))

    def _announce(self, queue: HostQueue) -> HostQueue:
        queue.has_backlog = True
        self.crawl.hosts.wake(queue)
        return queue

    def peek(self, queue: HostQueue) -> Target | None:
        if not queue.targets and queue.has_backlog:
            self.load(queue)
        return queue.targets[0] if queue.targets else None

    def load(self, queue: HostQueue, more: int = 0) -> None:
        """Takes a batch of its targets from the store, and `more`."""
        limit = queue.loaded + _BATCH + more
        batch = self.targets.pending(queue.key, limit)
        queue.has_backlog = len(batch) == limit
        for target in batch:
            if target.id not in self._loaded:
                self._loaded[target.id] = (target, queue)
                queue.targets.append(target)
                queue.loaded += 1

    @property
    def has_site_work(self) -> bool:
        return any(queue.loaded or queue.has_backlog for queue in self.crawl.hosts.site.queues)

    def loaded(self, target_id: int) -> Target:
        """A target that is under way. Links may have added needs to it since its job was made."""
        return self._loaded[target_id][0]

    def finish(self, target: Target, result: FetchResult) -> None:
        self.set_result(target, result)
        self._unload(target)
        if result.method and self._is_outdated(target, result, 0):
            self.requeue(target)
        else:
            self._follow(target)

    def _follow(self, target: Target) -> None:
        result = target.result
        if result is None or not result.location:
            return
        known = self.look_up(urls.without_fragment(result.location))
        need = target.need & ~_NOT_INHERITED
        if result.is_alias:
            need |= target.need & Markup.ACTION_SIGNS
        if self.credentials:
            need |= Need.AFTER_ANONYMOUS if result.anonymous else Need.AFTER_LOGIN
        # The page is downloaded for the redirect's own fragment, and to see if another host's home page is parked.
        is_home = target.url not in self.site and urls.is_home(target.url) and urls.path_of(known.url) != "/"
        if need & Markup.VISIT and (is_home or anchor_in(result.location.partition("#")[2])):
            need |= Need.ANCHORS
        # A page that the budget released passes that on to the end of its redirects.
        is_released = bool(need & Need.CRAWL) and not result.is_alias
        if not (known.may_read or need & Need.START_URL):
            need &= ~Need.CRAWL
        elif need & Markup.VISIT and not self.crawl.has_own_rules and not self.crawl.filter.may_read(target.url):
            need |= Need.CRAWL  # a short link, say, that leads back to the site
        if pattern_of(known.url) is None:
            need &= ~Need.SAMPLED
        hops = target.hops + (not result.is_alias)
        self.require(known, need, target.depth, target.rule, hops=hops, is_released=is_released)
