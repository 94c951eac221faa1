"""Requesting a made-up path from each host, and from each folder in which a page looks like an error page."""

import secrets
from collections import Counter
from collections.abc import Iterator

from linkaudit.checks import soft404
from linkaudit.checks.context import AuditContext
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import urls
from linkaudit.core.models import Need, Outcome, PageFeatures, Probe, Target
from linkaudit.crawl.filters import UrlFilter
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.parsers.html_features import SHORT_TEXT_LIMIT

# Of the folders with the weakest signs (short or repeated text), this many are probed, and 1 more for each 100 URLs.
_WEAK_SIGN_PROBES = 25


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

    def is_due(self, origin: str, on_site: bool) -> bool:
        return f"{origin}/" not in self._requested and soft404.applies(self._context, on_site)

    def has_soft_404s(self, url: str) -> bool:
        probe = self._probes.get(f"{urls.origin_of(url)}/")
        return probe is not None and probe.is_soft

    def compare(self, url: str, final_url: str, features: PageFeatures | None) -> Outcome | None:
        """With the probe of the URL's host."""
        probe = self._probes.get(f"{urls.origin_of(url)}/")
        return probe and soft404.compare(probe, url, final_url, features)

    async def probe(self, folder: str) -> None:
        self._requested.add(folder)
        url = made_up_url(folder)
        if not self._filter.allows(url):
            return
        reply = await self._internal.follow(url, Need.ANCHORS, retries=2)
        result = reply.parsed(with_links=False)
        if result.document:
            self._context.credentials.scrub(result.document)
        features = result.document.features if result.document and not result.failure else None
        redirect_kind = soft404.redirect_kind_of(reply.redirect) if reply.redirect else ""
        status = None if result.failure else result.status
        self._probes[folder] = Probe(folder, url, reply.job.url, status, features, redirect_kind)
        if not result.failure:  # otherwise a resumed audit tries again
            self._store.probes.save(self._probes[folder])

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
        weak = [url for url in suspects if url in self._site and not self.has_soft_404s(url)]
        limit = _WEAK_SIGN_PROBES + self._store.targets.last_id // 100
        folders = _commonest_folders(strong, 4 * limit) + _commonest_folders(weak, limit)
        return [folder for folder in dict.fromkeys(folders) if folder not in self._requested]

    def _possible_error_pages(self) -> Iterator[tuple[str, Target]]:
        """Each URL that ends at a page with signs of an error, or redirects home, and where it ends."""
        targets, ids = self._store.targets, self._store.documents.possible_error_pages()
        for target in map(targets.get, ids):
            yield target.url, target
        for target in targets.redirecting():
            end = chain_from(target, targets.find)[0][-1]
            if end.id in ids or (end.url in self._site and urls.is_home(end.url) and not urls.is_home(target.url)):
                yield target.url, end


def _commonest_folders(pages: list[str], limit: int) -> list[str]:
    counts = Counter(map(urls.parent_of, pages))
    return sorted(counts, key=lambda folder: (-counts[folder], folder))[:limit]
