"""Requesting a made-up path beside links to other hosts, and on the site wherever a page looks like an error page."""

import secrets
from collections import Counter
from collections.abc import Coroutine, Iterator
from typing import Any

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
_FIRST_FOLDERS, _FOLDERS_PER_PROBE = 5, 10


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
        self._requested = set(self._probes)
        self._may_be_soft = {folder for folder, probe in self._probes.items() if probe.is_soft}
        self._folders_seen, self._folders_probed = Counter[str](), Counter[str]()  # by the root of another host

    def folder_due(self, url: str, on_site: bool) -> str | None:
        """The folder to probe before a link to the URL is requested."""
        root = f"{urls.origin_of(url)}/"
        if not soft404.applies(self._context, on_site):
            return None
        if on_site:
            return None if root in self._requested else root
        if url == root or platforms.item_at(url):
            return None
        folder = urls.parent_of(url)
        if folder in self._requested:
            return None
        self._folders_seen[root] += 1
        if self._folders_probed[root] >= _FIRST_FOLDERS + self._folders_seen[root] // _FOLDERS_PER_PROBE:
            return None if root in self._requested else root
        self._folders_probed[root] += 1
        return folder

    def has_soft_404s(self, url: str, on_site: bool) -> bool:
        """Also true while that is not known yet."""
        return any(
            map(self._may_be_soft.__contains__, [f"{urls.origin_of(url)}/"] if on_site else urls.folders_above(url))
        )

    def compare(self, url: str, final_url: str, features: PageFeatures | None) -> Outcome | None:
        """With the probe of the URL's host."""
        probe = self._probes.get(f"{urls.origin_of(url)}/")
        return probe and soft404.compare(probe, url, final_url, features)

    def probe(self, folder: str) -> Coroutine[Any, Any, None]:
        self._requested.add(folder)
        self._may_be_soft.add(folder)
        return self._probe(folder)

    async def _probe(self, folder: str) -> None:
        url, root = made_up_url(folder), f"{urls.origin_of(folder)}/"
        probe = await self._request(folder, url) if self._filter.allows(url) else None
        if probe is None or not probe.is_soft:
            self._may_be_soft.discard(folder)
        else:
            if probe.features and probe.features.words and not (probe.features.shell or probe.features.placeholder):
                await self._compare_further(probe, probe.features)
            if root not in self._requested and folder not in self._site:  # the whole host may do the same
                await self.probe(root)
        if probe:
            self._probes[folder] = probe
            self._store.probes.save(probe)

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

    async def _compare_further(self, probe: Probe, features: PageFeatures) -> None:
        """If its page doesn't say that it is an error: which of its words change, and is it the home page too?"""
        if soft404.announces_an_error(features):
            return
        second = None if probe.was_redirected_away else await self._request(probe.folder, made_up_url(probe.folder))
        if second and second.features and second.features.words and second.features.title == features.title:
            ours, theirs = set(features.words or ()), set(second.features.words)
            features.words, features.varying = sorted(ours & theirs), max(len(ours - theirs), len(theirs - ours))
        if probe.is_of_host and features.bare and probe.folder not in self._site and not urls.is_home(probe.final_url):
            home = await self._request(probe.folder, probe.folder) if self._filter.allows(probe.folder) else None
            features.is_also_home = bool(
                home and home.features and soft404.is_same_page_as(probe, home.url, home.features)
            )

    def folders_due(self) -> list[str]:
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
        folders = _commonest_folders(strong, 4 * limit) + _commonest_folders(weak, limit)
        return [folder for folder in dict.fromkeys(folders) if folder not in self._requested]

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


def _commonest_folders(pages: list[str], limit: int) -> list[str]:
    counts = Counter(map(urls.parent_of, pages))
    return sorted(counts, key=lambda folder: (-counts[folder], folder))[:limit]
