"""Which places are probed once the queue is empty. All links are known by then, so their order has no part in it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

from linkaudit.checks import soft404
from linkaudit.checks.context import AuditContext
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import places, platforms, urls
from linkaudit.core.models import FailureCode, Need, Outcome, PageFeatures, Probe, Target
from linkaudit.core.places import Place
from linkaudit.parsers.html_features import SHORT_TEXT_LIMIT

# Of the folders with the weakest signs (short or repeated text), this many are probed, and 1 more for each 100 URLs.
_WEAK_SIGN_PROBES = 25
# Another host with more than a few places gets a number of probes, and one more for each ten places.
_FEW_PLACES, _PROBES, _PLACES_PER_PROBE = 25, 20, 10


class ProbeChooser:
    def __init__(self, context: AuditContext, probes: Mapping[str, Probe]) -> None:
        """`probes` are by folder, and the caller adds to them."""
        self._context = context
        self._site = context.site
        self._store = context.store
        self._probes = probes

    def places_of(self, url: str) -> list[Place]:
        """For a link to another host."""
        if urls.path_and_query(url) == "/" or platforms.item_at(url):
            return []
        return [places.beside(url), *self._query_places(url)]

    def _query_places(self, url: str) -> list[Place]:
        """Such a probe runs the link's own script, so it is never sent with a login."""
        place = places.in_query(url)
        return [place] if place and not self._context.credentials.apply_to(url) else []

    def on_site(self) -> dict[Place, str]:
        """Each with a link to it."""
        if not soft404.applies(self._context, on_site=True):
            return {}
        documents = self._store.documents
        # A language or a shop may have an error page of its own, which the host's probe doesn't match.
        strong = [
            url
            for url, end in self._possible_error_pages()
            if url in self._site and not self.compare(url, end.url, documents.features(end.id))
        ]
        suspects = documents.short_or_repeated(documents.median_length() * soft404.SHORT_FRACTION, SHORT_TEXT_LIMIT)
        weak = [url for url in suspects if url in self._site and not ((root := self._root_probe(url)) and root.is_soft)]
        limit = _WEAK_SIGN_PROBES + self._store.targets.last_id // 100
        in_queries = dict(sorted((place, url) for url in strong for place in self._query_places(url)))
        folders = _commonest_places(strong, 4 * limit) + _commonest_places(weak, limit)
        return dict.fromkeys(folders, "") | dict(islice(in_queries.items(), limit))

    def _root_probe(self, url: str) -> Probe | None:
        return self._probes.get(f"{urls.origin_of(url)}/")

    def compare(self, url: str, final_url: str, features: PageFeatures | None) -> Outcome | None:
        """With the probe of the URL's host."""
        probe = self._root_probe(url)
        return probe and soft404.compare(probe, url, final_url, features)

    def _possible_error_pages(self) -> Iterator[tuple[str, Target]]:
        """Each URL that ends at a page with signs of an error, or may be sent where any URL is, and its end."""
        targets, ids = self._store.targets, self._store.documents.possible_error_pages()
        for target in map(targets.get, ids):
            yield target.url, target
        for target in (one for one in targets.redirecting() if not (one.result and one.result.anonymous)):
            end = chain_from(target, targets.find)[0][-1]
            is_disallowed = end.result is not None and end.result.failed_with(FailureCode.ROBOTS)
            if end.id in ids or (end.url in self._site and (_is_general(target.url, end.url) or is_disallowed)):
                yield target.url, end

    def other_targets(self) -> Iterator[Target]:
        """Those on other hosts that may be soft 404s, without the results of earlier audits."""
        if soft404.applies(self._context, on_site=False):
            own = f"{urls.origin_of(self._site.home)}/"
            found = self._store.targets.compared_since(self._context.record.started, own)
            yield from (one for one in found if one.url not in self._site and not one.need & Need.START_URL)

    def on_other_hosts(self) -> dict[Place, str]:
        """Each with a link to it."""
        counts, links, suspects = defaultdict[str, Counter[Place]](Counter), {}, set()
        with_signs = self._store.documents.possible_error_pages()
        for target in self.other_targets():
            end = chain_from(target, self._store.targets.find)[0][-1]
            for place in self.places_of(target.url):
                counts[urls.origin_of(target.url)][place] += 1
                links[place] = target.url
                if end.id in with_signs or _is_general(target.url, end.url):
                    suspects.add(place)
        sections = {_section_of(probe.folder) for probe in self._probes.values() if self._is_inner_error(probe)}
        chosen = (place for ours in counts.values() for place in _chosen(ours, suspects, sections))
        return {place: links.get(place, "") for place in chosen}

    def _is_inner_error(self, probe: Probe) -> bool:
        """True if the folder has an error page and the one above it doesn't, so its siblings may have one too."""
        above, features = self._probes.get(urls.parent_of(probe.folder)), probe.features
        is_error = probe.is_soft and features is not None and (features.says_missing or features.is_not_of_folder)
        return is_error and not probe.is_of_query and above is not None and not above.is_soft


def _is_general(url: str, end: str) -> bool:
    return urls.is_home(end) > urls.is_home(url) or soft404.is_listing_of(url, end)


def _commonest_places(pages: list[str], limit: int) -> list[Place]:
    counts = Counter(map(places.beside, pages))
    return sorted(counts, key=lambda place: (-counts[place], place))[:limit]


def _section_of(folder: str) -> str:
    """The top-level folder, or the root."""
    return urls.folders_above(folder)[:2][-1]


def _chosen(links: Counter[Place], suspects: Collection[Place], whole_sections: Collection[str]) -> list[Place]:
    """Of one host's places, each with its number of links. Every section gets one probe before any gets a second."""
    if len(links) <= _FEW_PLACES:
        return list(links)
    sections = defaultdict[str, list[Place]](list)
    for place in sorted(links, key=lambda place: (-links[place], place)):
        sections[_section_of(place.folder)].append(place)
    ranked = sorted(
        (place not in suspects, turn, -len(section), -links[place], place)
        for section in sections.values()
        for turn, place in enumerate(section)
    )
    chosen = [entry[-1] for entry in ranked[: _PROBES + len(links) // _PLACES_PER_PROBE]]
    root = Place(f"{urls.origin_of(chosen[0].folder)}/")
    return [root, *chosen, *(place for section in whole_sections for place in sections.get(section, ()))]
