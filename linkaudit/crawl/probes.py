"""Requesting a made-up name beside links to other hosts, and on the site wherever a page looks like an error page."""

from collections import Counter
from collections.abc import Coroutine
from typing import Any

from linkaudit.checks import soft404
from linkaudit.checks.context import AuditContext
from linkaudit.core import places, urls
from linkaudit.core.models import Need, PageFeatures, Probe
from linkaudit.core.places import Place, made_up_url
from linkaudit.crawl import parsing
from linkaudit.crawl.filters import UrlFilter
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.crawl.probe_choice import ProbeChooser
from linkaudit.parsers.html_features import SHORT_TEXT_LIMIT

# Another host's first places are probed before their links are requested, and the others at the end.
_EARLY_PROBES = 5


class Prober:
    def __init__(self, context: AuditContext, internal: InternalRequests, url_filter: UrlFilter) -> None:
        self._context = context
        self._site = context.site
        self._store = context.store
        self._internal = internal
        self._filter = url_filter
        self._probes = context.store.probes.by_folder()
        self._requested = {
            Place(one.folder) if one.is_of_query else places.beside(one.url) for one in self._probes.values()
        }
        self._chooser = ProbeChooser(context, self._probes)
        self.compare = self._chooser.compare
        self._pending = Counter[str]()  # probes under way, by folder
        self._early_probes = Counter[str]()  # by origin

    def place_due(self, url: str, on_site: bool) -> Place | None:
        """Where to probe before a link to the URL is requested."""
        if not soft404.applies(self._context, on_site):
            return None
        if on_site:
            return self.root_due(url)
        origin = urls.origin_of(url)
        place = next((place for place in self._chooser.places_of(url) if place not in self._requested), None)
        if place is None or self._early_probes[origin] >= _EARLY_PROBES:
            return None
        self._early_probes[origin] += 1
        return place

    def root_due(self, url: str) -> Place | None:
        root = Place(f"{urls.origin_of(url)}/")
        return None if root in self._requested else root

    def has_soft_404s(self, url: str, on_site: bool) -> bool:
        """Also true while that is not known yet."""
        for folder in [f"{urls.origin_of(url)}/"] if on_site else places.holding(url):
            if self._pending[folder] or (folder in self._probes and self._probes[folder].is_soft):
                return True
        return False

    def probe(self, place: Place, link: str = "") -> Coroutine[Any, Any, None]:
        self._requested.add(place)
        self._pending[place.folder] += 1
        return self._probe(place, link)

    async def _probe(self, place: Place, link: str) -> None:
        folder = place.folder
        probe = await self._request(folder, made_up_url(place, link))
        if probe and probe.is_soft:
            features = probe.features
            if features and features.words and not (features.shell or features.placeholder):
                await self._compare_further(probe, features, made_up_url(place, link))
            if not (probe.is_of_host or probe.is_of_query):
                if (above := place._replace(folder=urls.parent_of(folder))) not in self._requested:
                    await self.probe(above)  # if that gets the same page, the folder's name has no part in it
                if features and self._needs_control(probe, features):
                    features.is_not_of_folder = await self._is_not_of_folder(probe, features)
        if probe and not (folder in self._probes and self._probes[folder].is_soft):
            self._probes[folder] = probe
            self._store.probes.save(probe)
        self._pending[folder] -= 1

    async def _request(self, folder: str, url: str) -> Probe | None:
        """None if it failed, so that a resumed audit tries again."""
        if not self._filter.allows(url):
            return None
        reply = await self._internal.follow(url, Need.ANCHORS, retries=2)
        result = reply.parsed(with_links=url in self._site)
        if result.failure:
            return None
        features = result.document.features if result.document else None
        if result.document and features:
            features.forwards_to = None
            features.links_other_views = soft404.links_other_views(url, result.document)
            self._context.credentials.scrub(result.document)
        redirect = result if result.location else reply.redirect
        final_url = urls.without_fragment(result.location or reply.job.url)
        return Probe(
            folder, url, final_url, result.status, features, soft404.redirect_kind_of(redirect) if redirect else ""
        )

    async def _compare_further(self, probe: Probe, features: PageFeatures, second_url: str) -> None:
        """If its page doesn't say that it is an error: which of its words change, and is it the home page too?"""
        if soft404.announces_an_error(features):
            return
        second = None if probe.was_redirected_away else await self._request(probe.folder, second_url)
        if second and second.features and second.features.words and second.features.title == features.title:
            ours, theirs = set(features.words or ()), set(second.features.words)
            features.words, features.varying = sorted(ours & theirs), max(len(ours - theirs), len(theirs - ours))
        if (
            probe.is_of_host
            and (features.bare or features.is_application)
            and probe.folder not in self._site
            and not urls.is_home(probe.final_url)
        ):
            home = await self._request(probe.folder, probe.folder)
            features.is_also_home = bool(
                home and home.features and soft404.is_same_page_as(probe, home.url, home.features)
            )

    def _needs_control(self, probe: Probe, features: PageFeatures) -> bool:
        """For another host's folder, which may have no other link to compare with."""
        above = self._probes.get(urls.parent_of(probe.folder))
        is_message = urls.points_home(probe.final_url) or (
            not probe.was_redirected_away and features.length < SHORT_TEXT_LIMIT
        )
        return is_message and not (
            probe.folder in self._site
            or features.shell
            or soft404.announces_an_error(features)
            or soft404.names_a_record(probe.folder)
            or (above and above.is_soft and soft404.is_same_response(above, probe))
        )

    async def _is_not_of_folder(self, probe: Probe, features: PageFeatures) -> bool:
        """A server that ignores the slug returns the folder's own page, and not for a made-up folder."""
        own = await self._request(probe.folder, probe.folder)
        if own and own.features and own.status == 200 and own.final_url.startswith(probe.folder.rstrip("/")):
            above = self._probes.get(urls.parent_of(probe.folder))
            errors = [probe, above] if above and above.is_soft else [probe]
            is_error = own.features.says_missing or any(
                soft404.is_same_page_as(one, own.url, own.features) for one in errors
            )
            # A real page may differ from one request to the next, but keeps its title.
            if not is_error and (own.features.title, own.features.heading) != (features.title, features.heading):
                return True
        if probe.was_redirected_away:
            return False
        url = made_up_url(Place(urls.parent_of(probe.folder), "/")) + probe.url.removeprefix(probe.folder)
        other = await self._request(probe.folder, url)
        return bool(other and other.is_soft and other.features and other.features.digest == features.digest)

    def places_due(self) -> dict[Place, str]:
        """For when the queue is empty. Each comes with a link to it."""
        due = self._chooser.on_site() | self._chooser.on_other_hosts()
        return {place: link for place, link in due.items() if place not in self._requested}

    def pages_to_compare(self) -> list[int]:
        """Other hosts' pages whose text was not read, as their place had not been probed yet."""
        return [
            target.id
            for target in self._chooser.other_targets()
            if (result := target.result)
            and result.succeeded
            and (result.is_html or parsing.is_message_sized(result))
            and not target.rounds
            and self.has_soft_404s(target.url, on_site=False)
            and ((features := self._store.documents.features(target.id)) is None or features.words is None)
        ]
