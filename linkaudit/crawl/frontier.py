"""The URLs that an audit knows, and those that still need a request. The store holds them; this is the way in."""

from __future__ import annotations

from dataclasses import dataclass

from linkaudit.core import limits, urls
from linkaudit.core.models import FetchResult, Need, Reason, Target, Trouble, Verdict
from linkaudit.core.site import Site
from linkaudit.crawl.filters import INVALID_URL, UNSAFE, UrlFilter
from linkaudit.crawl.hosts import HostQueue, Hosts
from linkaudit.crawl.job import PAGE_NEEDS, Fetch
from linkaudit.store.targets import Targets

_BATCH = 200
_NOT_INHERITED = (
    Need.LINKED
    | Need.LISTED
    | Need.ACTION_SIGNS
    | Need.AFTER_ANONYMOUS
    | Need.AFTER_LOGIN
    | Need.OUTSIDE_BASE
    | Need.LAST_TRY
)
_TOO_FAR = Trouble(Verdict.SKIPPED, Reason.NOT_REACHED, "lies past the last redirect that a browser would follow")


@dataclass(slots=True, eq=False)
class KnownUrl:
    """The little that each link to a URL must know of it, kept in memory for as many URLs as fit."""

    id: int
    url: str
    need: int
    may_read: bool


def trap(why: str) -> Trouble:
    return Trouble(Verdict.WARNING, Reason.TRAP, f"was not read, as it looks like a crawl trap: {why}")


def lacking(need: int, result: FetchResult, on_site: bool) -> int:
    """The needs for which a URL must be requested again."""
    if not result.succeeded:
        return 0
    of_use = Need.SITEMAP | (PAGE_NEEDS | Need.CRAWL if result.is_html else Need.STYLE * on_site)
    return need & of_use & ~result.served


class Frontier:
    def __init__(
        self, targets: Targets, site: Site, url_filter: UrlFilter, hosts: Hosts, holds_pages: bool, has_own_rules: bool
    ) -> None:
        self._targets = targets
        self._site = site
        self._filter = url_filter
        self._hosts = hosts
        self._has_own_rules = has_own_rules
        self._taken: dict[int, Fetch] = {}
        self.holds_pages = holds_pages  # with max_pages or max_depth, a page waits for its turn
        self.known: dict[str, KnownUrl] = {}
        self.pending = 0

    def resume(self) -> None:
        """Lanes are worked out again, as the rules may have changed."""

        def lane_key(url: str) -> str:
            lane = self._lane(url)
            self._announce(lane)
            return lane.key

        self.pending = self._targets.assign_lanes(lane_key)

    def look_up(self, url: str) -> KnownUrl:
        """Its id is 0 until `want` has been called for it."""
        known = self.known.get(url)
        if known is None:
            id_, need = self._targets.id_and_need(url) or (0, 0)
            may_read = not self._site.is_folder and self._filter.may_read(url)
            known = self.known[url] = KnownUrl(id_, url, need, may_read)
        return known

    def want(
        self,
        known: KnownUrl,
        need: int,
        depth: int,
        rule: int | None = None,
        *,
        hops: int = 0,
        refusal: Trouble | None = None,
        has_turn: bool = False,
    ) -> None:
        """Add to what is needed of a URL, and of wherever it is known to redirect."""
        waits = self.holds_pages and bool(need & Need.CRAWL) and not has_turn and not need & Need.START_URL
        if not known.id:
            target = Target(0, known.url, need, depth, hops, rule, is_held=waits)
            self._add(target, refusal)
            known.id, known.need = target.id, need
            if target.result:
                self._follow(target, target.result)
            return
        fetch = self._taken.get(known.id)
        target = fetch.target if fetch else self._targets.get(known.id)
        if target.result and target.result.method:  # too late for them, and they must not block a recheck
            known.need |= need & Need.ACTION_SIGNS
            need &= ~Need.ACTION_SIGNS
        added, is_nearer = need & ~target.need, hops < target.hops
        is_let_in = target.is_held and bool(need & Need.CRAWL) and not waits
        is_shallower = bool(need & (Need.CRAWL | Need.LISTED)) and depth < target.depth
        if not (added or is_nearer or is_let_in or is_shallower):
            return
        was_pending = target.result is None and not target.is_held
        target.need |= need
        known.need |= target.need
        target.hops = min(target.hops, hops)
        if added & Need.CRAWL:
            target.depth, target.rule = depth, rule
        elif is_shallower:
            target.depth = depth
        result = target.result
        if result and self._is_outdated(target, result, added):
            target.result = None
        if is_let_in or (added & Need.CRAWL and not fetch and target.result is None):
            target.is_held = waits
        self._save(target, was_pending)
        if target.result:
            self._follow(target, target.result)

    def _add(self, target: Target, refusal: Trouble | None) -> None:
        url = target.url
        if refusal != INVALID_URL:
            refusal = self._filter.refusal(url, target.need) or refusal
        if not refusal and target.hops > limits.REDIRECT_HOPS:
            refusal = _TOO_FAR
        # An alias's sitemaps are the old site's own, and are read there.
        if refusal or (self._site.is_alias(url) and not target.need & Need.SITEMAP):
            target.result = FetchResult(trouble=refusal, location=None if refusal else self._site.local(url))
            self._targets.add(target, "")
            self._targets.record(target.id, target.result)
            return
        lane = self._lane(url)
        self._targets.add(target, lane.key)
        if not target.is_held:
            self.pending += 1
            self._announce(lane)

    def _is_outdated(self, target: Target, result: FetchResult, added: int) -> bool:
        if result.trouble == _TOO_FAR:
            return target.hops <= limits.REDIRECT_HOPS
        if result.trouble and result.trouble.reason == Reason.TRAP:
            return bool(added & Need.LISTED)
        if result.is_alias:
            return bool(added & Need.SITEMAP)
        if result.trouble == UNSAFE:
            return bool(added)
        if result.anonymous and not self._filter.is_anonymous(target.url, target.need):
            return True
        if result.method is None:
            return bool(added & Need.START_URL) and not self._filter.refusal(target.url, target.need)
        return bool(lacking(target.need, result, target.url in self._site))

    def _save(self, target: Target, was_pending: bool = True) -> None:
        lane = self._lane(target.url) if target.result is None else None
        fetch = self._taken.get(target.id)
        self._targets.update(target, fetch.lane.key if fetch else lane.key if lane else "")
        is_pending = lane is not None and not target.is_held
        self.pending += is_pending - was_pending
        if lane and is_pending:
            self._announce(lane)

    def requeue(self, target: Target, drop: int = 0) -> None:
        """Ask again for a target that was answered or held, without the needs in `drop`."""
        target.result, target.is_held = None, False
        target.need &= ~drop
        if target.url in self.known:
            self.known[target.url].need = target.need
        self._save(target, was_pending=False)

    def ask_again(self, id_: int) -> None:
        target = self._targets.get(id_)
        if target.result:
            target.rounds += 1
            self.requeue(target)

    def put_back(self, fetch: Fetch) -> None:
        """Forget what came of a fetch."""
        self._release(fetch)
        self.requeue(fetch.target)

    def _release(self, fetch: Fetch) -> None:
        del self._taken[fetch.target.id]
        fetch.lane.taken -= 1
        self.pending -= 1

    def _lane(self, url: str) -> HostQueue:
        return self._hosts.lane_for(url, url in self._site)

    def _announce(self, lane: HostQueue) -> None:
        lane.has_backlog = True
        self._hosts.wake(lane)

    def next_in(self, lane: HostQueue) -> Fetch | None:
        """The fetch at the head of the lane, which stays there."""
        if not lane.fetches and lane.has_backlog:
            limit = lane.taken + _BATCH
            batch = self._targets.pending(lane.key, limit)
            lane.has_backlog = len(batch) == limit
            for target in batch:
                if target.id not in self._taken:
                    self._taken[target.id] = fetch = Fetch(target, lane, target.url in self._site)
                    lane.fetches.append(fetch)
                    lane.taken += 1
        return lane.fetches[0] if lane.fetches else None

    def finish(self, fetch: Fetch) -> None:
        """Store the answer. The URL is queued again if more came to be needed of it meanwhile."""
        target, result = fetch.target, fetch.result
        self._targets.record(target.id, result)
        self._release(fetch)
        needs_login = result.anonymous and not self._filter.is_anonymous(target.url, target.need)
        if needs_login or lacking(target.need, result, fetch.on_site):
            self.requeue(target)
        else:
            self._follow(target, result)

    def _follow(self, target: Target, result: FetchResult) -> None:
        if not result.location:
            return
        known = self.look_up(urls.without_fragment(result.location))
        need = target.need & ~_NOT_INHERITED
        if result.is_alias:
            need |= target.need & Need.ACTION_SIGNS
        if self._filter.has_credentials:
            need |= Need.AFTER_ANONYMOUS if result.anonymous else Need.AFTER_LOGIN
        # A redirect's end takes the turn of the page that redirected, if that had one.
        has_turn = bool(need & Need.CRAWL) and not result.is_alias
        if not (known.may_read or need & Need.START_URL):
            need &= ~Need.CRAWL
        elif need & Need.VISIT and not self._has_own_rules and not self._filter.may_read(target.url):
            need |= Need.CRAWL  # a short link, say, that leads back to the site
        hops = target.hops + (not result.is_alias)
        self.want(known, need, target.depth, target.rule, hops=hops, has_turn=has_turn)
