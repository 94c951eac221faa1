"""Applying an audit's probes to its pages."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from linkaudit import data
from linkaudit.checks.context import AuditContext
from linkaudit.checks.soft404 import comparison
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Outcome, PageFeatures, Placeholder, Reason, Target, Verdict
from linkaudit.core.urls import places
from linkaudit.core.urls.places import Probe
from linkaudit.store import Store

_PAGES_SAMPLED = 200
_ERROR_PAGE_PARAMETER = data.load("vendors")["error_page_parameter"]


def pages_at(store: Store, place: str, limit: int | None = _PAGES_SAMPLED) -> list[tuple[Target, PageFeatures | None]]:
    """The working URLs that are in a name's folder, or that differ from the place only in its value."""
    start = urls.without_query(place.partition("{")[0].partition(places.ANY_SLUG)[0])
    under = (one for one in store.targets.working_under(start) if one.result and not one.result.location)
    found = (one for one in under if places.is_name(place) or place in places.places_in(one.url))
    return [(target, store.documents.features(target.id)) for target in islice(found, limit)]


class Soft404Checker:
    def __init__(self, context: AuditContext) -> None:
        self._context = context
        self._store = store = context.store
        self._site = site = context.site
        self._possible_error_pages = store.documents.possible_error_pages()
        self._others = cache(self._find_others)
        self._contrast = cache(self._find_contrast)
        self._probed = {probe.place: probe for probe in store.probes.all()}
        self._probes = {place: probe for place, probe in self._probed.items() if probe.is_soft}
        self._by_folder = defaultdict[str, list[Probe]](list)
        for probe in (one for one in self._probes.values() if one.is_of_folder):
            self._by_folder[probe.folder].append(probe)
        from_home = (one for one in (store.targets.redirecting() if self._probes else ()) if urls.is_home(one.url))
        homes = (chain_from(target, store.targets.find)[0][-1].url for target in from_home)
        self._homes = set(map(urls.without_index, (site.home, *homes)))
        self._home_page = store.features_at(site.home)
        self._short = store.documents.median_length() * comparison.SHORT_FRACTION if self._probes else 0
        self._error_pages = {
            urls.without_query(probe.final_url)
            for probe in self._probes.values()
            if probe.was_redirected_away and "?" not in probe.place and self._verdict(probe, "") == Verdict.BROKEN
            if not (urls.is_home(probe.final_url) or comparison.is_listing_of(probe.url, probe.final_url))
        }

    def _find_others(self, place: str) -> dict[str, PageFeatures]:
        """By their values, the pages of the place's links that differ from the probe's."""
        probe, found = self._probes[place], {}
        for target, page in pages_at(self._store, place):
            is_file = not (page or probe.is_of_folder or (target.result and target.result.is_html))
            is_other = target.url not in (probe.folder, probe.final_url)
            if is_file or (page and is_other and not comparison.is_same_page_as(probe, target.url, page)):
                found[places.places_in(target.url).get(place, target.url)] = page or comparison.A_FILE
        return found

    def _find_contrast(self, place: str) -> PageFeatures | None:
        own = self._probes[place].features or PageFeatures()
        pages = (page for _, page in pages_at(self._store, places.root_of(place)) if page and page.words)
        differing = (one for one in pages if (one.heading != own.heading if own.heading else one.title != own.title))
        return next(differing, None)

    def _verdict(self, probe: Probe, value: str) -> Verdict:
        home, short = (self._home_page, self._short) if probe.place in self._site else (None, None)
        return comparison.verdict_of(probe, value, self._others(probe.place), home, short)

    def is_parked(self, url: str) -> bool:
        """True if every path of the URL's host gets a parking page."""
        probes = self._by_folder.get(f"{urls.origin_of(url)}/", ())
        return any(probe.features and probe.features.placeholder == Placeholder.PARKED for probe in probes)

    def check(self, chain: list[Target]) -> Outcome | None:
        """For a chain that ends in a 2xx, or at a URL that robots.txt disallows."""
        first, end = chain[0], chain[-1]
        if first.need & Need.START_URL:
            return None
        is_covered = comparison.applies(self._context, end.url in self._site)
        if first is not end and is_covered and _ERROR_PAGE_PARAMETER in end.url.partition("?")[2]:
            return comparison.FRAMEWORK_ERROR
        if not (self._probes or end.id in self._possible_error_pages):
            return None
        features = self._store.documents.features(end.id)
        if first is not end and comparison.is_surely_home(first.url, features):
            return None
        # A host that serves its home page for every path would make the home page itself look like an error.
        page = None if urls.without_index(end.url) in self._homes else features
        kind = comparison.redirect_kind_of(chain[-2].result if first is not end else None)
        doubt = None
        for hop in (hop for hop in chain if urls.without_index(hop.url) not in self._homes):
            for probe, value in self._probes_over(hop.url):
                if outcome := comparison.compare(probe, hop.url, end.url, page, self._contrast(probe.place), kind):
                    verdict = self._verdict(probe, value)
                    if verdict != Verdict.OK and not probe.is_of_folder and hop.result and hop.result.anonymous:
                        return comparison.SAME_LOGIN  # a record for members may be hidden in this way
                    if verdict == Verdict.BROKEN or (outcome.reason != Reason.SOFT_404 and "?" not in probe.place):
                        return (outcome.verdict == Verdict.BROKEN and self._in_doubt(probe, hop.url)) or outcome
                    doubt = comparison.UNCONFIRMED if verdict == Verdict.WARNING else doubt
        if not doubt and features and is_covered and comparison.reads_like_an_error(first.url, features):
            return comparison.SUSPECTED
        return doubt

    def _in_doubt(self, probe: Probe, url: str) -> Outcome | None:
        """For a URL that gets the probe's page, where that is the home page too."""
        page, home = probe.features, self._home_page
        if page is None or page.says_missing:
            return None
        if page.is_also_home and page.bare and not self._others(probe.place):
            return comparison.ONLY_PAGE
        if url not in self._site or probe.was_redirected_away or not (home and not comparison.is_renamed(page, home)):
            return None
        # As /dashboard, which has /dashboard/tasks below it.
        below = (one for _, one in pages_at(self._store, url.rstrip("/") + "/{}") if one)
        return comparison.HOME_PAGE if any(comparison.is_renamed(page, one) for one in below) else None

    def _probes_over(self, url: str) -> Iterator[tuple[Probe, str]]:
        """With the URL's value for each. The host's come first, as its error page may be that of every folder."""
        values = places.places_in(url)
        # A name says less about a number in the same folder than a number does.
        has_own = not any(map(places.is_name, values)) and any(place in self._probed for place in values)
        folders = urls.folders_above(urls.parent_of(url))
        for folder in folders[:-1] if has_own and len(folders) > 1 else folders:
            yield from ((probe, "") for probe in self._by_folder.get(folder, ()))
        probes = ((self._probes[place], value) for place, value in values.items() if place in self._probes)
        yield from ((probe, value) for probe, value in probes if not probe.is_of_folder)

    def is_error_page(self, target: Target) -> bool:
        """True for the page that unknown paths are sent to, unless the site also links to it."""
        is_linked = target.need & (Markup.LINKED | Need.START_URL)
        return not is_linked and urls.without_query(target.url) in self._error_pages
