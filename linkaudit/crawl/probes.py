"""Asking hosts, and folders that give cause, for a made-up path."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Iterator

from linkaudit.checks import soft404
from linkaudit.checks.soft404 import Probe
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import urls
from linkaudit.core.models import Need, Target
from linkaudit.crawl import parsing
from linkaudit.crawl.filters import UrlFilter
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.crawl.robots import Robots
from linkaudit.crawl.session import AuditContext
from linkaudit.parsers.html_features import SHORT_TEXT_LIMIT

# Folders with the weakest signs (short or repeated text) go unprobed past this many, and 1 for each 100 URLs.
_WEAK_SIGN_PROBES = 25


class Prober:
    def __init__(
        self, session: AuditContext, internal: InternalRequests, url_filter: UrlFilter, robots: Robots
    ) -> None:
        self._mode = session.options.soft_404
        self._site = session.site
        self._store = store = session.store
        self._credentials = session.credentials
        self._internal = internal
        self._filter = url_filter
        self._robots = robots
        self._probes = store.probes.by_folder()
        self._asked = set(self._probes)

    def _covers(self, on_site: bool) -> bool:
        return self._mode != "off" and not self._site.is_folder if on_site else self._mode == "all"

    def is_due(self, origin: str, on_site: bool) -> bool:
        return f"{origin}/" not in self._asked and self._covers(on_site)

    def soft_probe(self, url: str) -> Probe | None:
        """The probe of the URL's host, if that host answers for anything."""
        probe = self._probes.get(f"{urls.origin_of(url)}/")
        return probe if probe and probe.is_soft else None

    async def probe(self, folder: str) -> None:
        self._asked.add(folder)
        url = f"{folder}linkaudit-{secrets.token_hex(8)}0"  # with a digit, its echo is never taken for a word
        if not self.may_request(url):
            return
        fetch, response = await self._internal.follow(url, Need.ANCHORS, self.may_request, retries=2)
        result, features = fetch.result, None
        if result.succeeded and result.is_html and not result.trouble:
            document = fetch.document or parsing.read(fetch, response.body, with_links=False)
            if document:
                self._credentials.scrub(document)
                features = document.features
        redirect_kind = soft404.redirect_kind_of(fetch.came_by) if fetch.came_by else ""
        self._probes[folder] = Probe(
            folder, url, fetch.url, None if result.trouble else result.status, features, redirect_kind
        )
        if not result.trouble:  # otherwise a resumed audit asks again
            self._store.probes.save(self._probes[folder])

    def may_request(self, url: str) -> bool:
        return self._filter.may_request(url) and self._robots.allows(url)

    def folders_due(self) -> list[str]:
        """The site's folders in which a page looks as if it might be an error page."""
        if not self._covers(on_site=True):
            return []
        documents = self._store.documents
        strong = [
            url for url, end in self._possible_error_pages() if url in self._site and not self._is_explained(url, end)
        ]
        suspects = documents.suspects(documents.median_length() * soft404.SHORT_FRACTION, SHORT_TEXT_LIMIT)
        weak = [url for url in suspects if url in self._site and not self.soft_probe(url)]
        room = _WEAK_SIGN_PROBES + self._store.targets.last_id // 100
        folders = _commonest_folders(strong, 4 * room) + _commonest_folders(weak, room)
        return [folder for folder in dict.fromkeys(folders) if folder not in self._asked]

    def _possible_error_pages(self) -> Iterator[tuple[str, Target]]:
        """Each URL that ends at a page with signs of an error, or is sent home, and where it ends."""
        targets, ids = self._store.targets, self._store.documents.possible_error_pages()
        for target in map(targets.get, ids):
            yield target.url, target
        for target in targets.redirecting():
            end = chain_from(target, targets.find)[0][-1]
            redirects_home = end.url in self._site and urls.is_home(end.url) and not urls.is_home(target.url)
            if end.id in ids or redirects_home:
                yield target.url, end

    def _is_explained(self, url: str, end: Target) -> bool:
        """By the probe of its host. A language or a shop may have an error page of its own."""
        probe = self.soft_probe(url)
        return bool(probe and soft404.compare(probe, url, end.url, self._store.documents.features(end.id)))


def _commonest_folders(pages: list[str], most: int) -> list[str]:
    counts = Counter(map(urls.parent_of, pages))
    return sorted(counts, key=lambda folder: (-counts[folder], folder))[:most]
