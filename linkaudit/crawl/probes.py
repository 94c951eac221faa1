"""Requesting a made-up path beside links to other hosts, and on the site wherever a page looks like an error page."""

import re
import secrets
from collections import Counter
from collections.abc import Coroutine, Iterator
from typing import Any, NamedTuple

from linkaudit.checks import soft404
from linkaudit.checks.context import AuditContext
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import platforms, urls
from linkaudit.core.models import FailureCode, Need, Outcome, PageFeatures, Probe, Target
from linkaudit.crawl.filters import UrlFilter
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.parsers.html_features import SHORT_TEXT_LIMIT

# Of the folders with the weakest signs (short or repeated text), this many are probed, and 1 more for each 100 URLs.
_WEAK_SIGN_PROBES = 25
# On another host, the first few folders are probed, and then one in ten.
_FIRST_FOLDERS, _FOLDERS_PER_PROBE = 25, 10
_ENDING = re.compile(r"(?<=[^/])(?:/|\.(?:s?html?|php|aspx?|jsp))$")


class Place(NamedTuple):
    """Where to probe. A server may treat paths that end in "/" or ".html" differently from others."""

    folder: str
    ending: str = ""


def _beside(url: str) -> Place:
    ending = _ENDING.search(urls.path_of(url))
    return Place(urls.parent_of(url), ending[0] if ending else "")


def made_up_url(folder: str) -> str:
    return f"{folder}linkaudit-{secrets.token_hex(8)}0"  # with a digit, so that its echo is not counted as a word


class Prober:
    def __init__(self, context: AuditContext, internal: InternalRequests, url_filter: UrlFilter) -> None:
        self._context = context
        self._site = context.site
        self._store = context.store
        self._internal = internal
        self._filter = url_filter
        self._probes = context.store.probes.by_folder()
        self._requested = {_beside(probe.url) for probe in self._probes.values()}
        self._pending = Counter[str]()  # probes under way, by folder
        self._folders_seen, self._folders_probed = Counter[str](), Counter[str]()  # by the root of another host

    def place_due(self, url: str, on_site: bool) -> Place | None:
        """Where to probe before a link to the URL is requested."""
        if not soft404.applies(self._context, on_site):
            return None
        root = f"{urls.origin_of(url)}/"
        if not on_site:
            if url == root or platforms.item_at(url) or (place := _beside(url)) in self._requested:
                return None
            self._folders_seen[root] += 1
            if self._folders_probed[root] < _FIRST_FOLDERS + self._folders_seen[root] // _FOLDERS_PER_PROBE:
                self._folders_probed[root] += 1
                return place
        return self.root_due(root)

    def root_due(self, url: str) -> Place | None:
        root = Place(f"{urls.origin_of(url)}/")
        return None if root in self._requested else root

    def has_soft_404s(self, url: str, on_site: bool) -> bool:
        """Also true while that is not known yet."""
        for folder in [f"{urls.origin_of(url)}/"] if on_site else urls.folders_above(url):
            if self._pending[folder] or (folder in self._probes and self._probes[folder].is_soft):
                return True
        return False

    def compare(self, url: str, final_url: str, features: PageFeatures | None) -> Outcome | None:
        """With the probe of the URL's host."""
        probe = self._probes.get(f"{urls.origin_of(url)}/")
        return probe and soft404.compare(probe, url, final_url, features)

    def probe(self, place: Place) -> Coroutine[Any, Any, None]:
        self._requested.add(place)
        self._pending[place.folder] += 1
        return self._probe(*place)

    async def _probe(self, folder: str, ending: str) -> None:
        url = made_up_url(folder) + ending
        probe = await self._request(folder, url) if self._filter.allows(url) else None
        if probe and probe.is_soft:
            if probe.features and probe.features.words and not (probe.features.shell or probe.features.placeholder):
                await self._compare_further(probe, probe.features, ending)
            if (above := Place(urls.parent_of(folder), ending)) not in self._requested and not probe.is_of_host:
                await self.probe(above)  # if that gets the same page, the folder's name has no part in it
        if probe and not (folder in self._probes and self._probes[folder].is_soft):
            self._probes[folder] = probe
            self._store.probes.save(probe)
        self._pending[folder] -= 1

    async def _request(self, folder: str, url: str) -> Probe | None:
        """None if it failed, so that a resumed audit tries again."""
        reply = await self._internal.follow(url, Need.ANCHORS, retries=2)
        result = reply.parsed(with_links=False)
        if result.failure:
            return None
        features = result.document.features if result.document else None
        if result.document and features:
            features.forwards_to = None
            self._context.credentials.scrub(result.document)
        redirect = result if result.location else reply.redirect
        final_url = urls.without_fragment(result.location or reply.job.url)
        return Probe(
            folder, url, final_url, result.status, features, soft404.redirect_kind_of(redirect) if redirect else ""
        )

    async def _compare_further(self, probe: Probe, features: PageFeatures, ending: str) -> None:
        """If its page doesn't say that it is an error: which of its words change, and is it the home page too?"""
        if soft404.announces_an_error(features):
            return
        second = (
            None if probe.was_redirected_away else await self._request(probe.folder, made_up_url(probe.folder) + ending)
        )
        if second and second.features and second.features.words and second.features.title == features.title:
            ours, theirs = set(features.words or ()), set(second.features.words)
            features.words, features.varying = sorted(ours & theirs), max(len(ours - theirs), len(theirs - ours))
        if (
            probe.is_of_host
            and (features.bare or features.is_application)
            and probe.folder not in self._site
            and not urls.is_home(probe.final_url)
        ):
            home = await self._request(probe.folder, probe.folder) if self._filter.allows(probe.folder) else None
            features.is_also_home = bool(
                home and home.features and soft404.is_same_page_as(probe, home.url, home.features)
            )

    def places_due(self) -> list[Place]:
        if not soft404.applies(self._context, on_site=True):
            return []
        documents = self._store.documents
        # A language or a shop may have an error page of its own, which the host's probe doesn't match.
        strong = [
            url
            for url, end in self._possible_error_pages()
            if url in self._site and not self.compare(url, end.url, documents.features(end.id))
        ]
        suspects = documents.short_or_repeated(documents.median_length() * soft404.SHORT_FRACTION, SHORT_TEXT_LIMIT)
        weak = [url for url in suspects if url in self._site and not self.has_soft_404s(url, on_site=True)]
        limit = _WEAK_SIGN_PROBES + self._store.targets.last_id // 100
        places = _commonest_places(strong, 4 * limit) + _commonest_places(weak, limit)
        return [place for place in dict.fromkeys(places) if place not in self._requested]

    def _possible_error_pages(self) -> Iterator[tuple[str, Target]]:
        """Each URL that ends at a page with signs of an error, or may be sent where any URL is, and its end."""
        targets, ids = self._store.targets, self._store.documents.possible_error_pages()
        for target in map(targets.get, ids):
            yield target.url, target
        for target in targets.redirecting():
            end = chain_from(target, targets.find)[0][-1]
            is_general = urls.is_home(end.url) > urls.is_home(target.url) or soft404.is_listing_of(target.url, end.url)
            is_disallowed = end.result is not None and end.result.failed_with(FailureCode.ROBOTS)
            if end.id in ids or (end.url in self._site and (is_general or is_disallowed)):
                yield target.url, end


def _commonest_places(pages: list[str], limit: int) -> list[Place]:
    counts = Counter(map(_beside, pages))
    return sorted(counts, key=lambda place: (-counts[place], place))[:limit]
