"""Applying an audit's probes to its pages."""

from functools import cache
from itertools import islice

from linkaudit.checks import soft404
from linkaudit.checks.context import AuditContext
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import places, urls
from linkaudit.core.models import (
    ANY_VALUE,
    HTML_TYPES,
    Need,
    Outcome,
    PageFeatures,
    Placeholder,
    Probe,
    Target,
    Verdict,
)

_PAGES_SAMPLED = 200
_TEXT_TYPES = (*HTML_TYPES, "text/plain")


def _repeats(probe: Probe, above: Probe | None) -> bool:
    """The outermost of the folders that respond in the same way decides."""
    return above is not None and probe is not above and not probe.is_of_query and soft404.is_same_response(above, probe)


class Soft404Checker:
    def __init__(self, context: AuditContext) -> None:
        self._context = context
        self._store = store = context.store
        self._site = site = context.site
        self._possible_error_pages = store.documents.possible_error_pages()
        self._contrast = cache(self._find_contrast)
        self._only_page = cache(self._is_only_page)
        soft = [probe for probe in store.probes.by_folder().values() if probe.is_soft]
        by_folder = {probe.folder: probe for probe in soft}
        soft = [probe for probe in soft if not _repeats(probe, by_folder.get(urls.parent_of(probe.folder)))]
        median = store.documents.median_length() if soft else 0
        self._probes = {probe.folder: probe for probe in soft if self._confirms(probe, median)}
        self._unconfirmed = {
            one.folder: one for one in soft if one.folder not in self._probes and self._is_doubtful(one)
        }
        from_home = (target for target in (store.targets.redirecting() if soft else ()) if urls.is_home(target.url))
        homes = (chain_from(target, store.targets.find)[0][-1].url for target in from_home)
        self._homes = set(map(urls.without_index, (site.home, *homes)))
        listings = {
            urls.without_query(probe.final_url) for probe in soft if soft404.is_listing_of(probe.url, probe.final_url)
        }
        ends = (
            probe.final_url for probe in self._probes.values() if probe.was_redirected_away and not probe.is_of_query
        )
        self._error_pages = {urls.without_query(url) for url in ends if not urls.is_home(url)} - listings

    def _confirms(self, probe: Probe, median: int) -> bool:
        if probe.is_of_host:
            return True
        if probe.is_of_query:
            return soft404.is_error_for_value(probe, *self._by_value(probe))
        on_site, has_other_pages = probe.folder in self._site, self._has_other_pages(probe.folder, probe)
        if probe.was_redirected_away:
            return soft404.is_error_redirect(probe, has_other_pages)
        return soft404.is_error_page(probe, median * soft404.SHORT_FRACTION if on_site else None, has_other_pages)

    def _has_other_pages(self, folder: str, probe: Probe) -> bool:
        """True if a URL in the folder returns another page than the probe did."""
        return any(
            target.url not in (folder, probe.final_url) and not soft404.is_same_page_as(probe, target.url, features)
            for target, features in self._pages_under(folder)
        )

    def _is_doubtful(self, probe: Probe) -> bool:
        """For a probe that nothing confirms: whether a link that gets its page has a warning."""
        if probe.is_of_query:
            return soft404.is_brief(probe.features) and bool(self._by_value(probe)[0])
        return probe.folder not in self._site and not soft404.names_a_record(probe.folder)

    def _by_value(self, probe: Probe) -> tuple[list[PageFeatures], list[str]]:
        """The pages of a query's links that differ from the probe's, and the values of the other links."""
        start, others, values = probe.folder.partition(ANY_VALUE)[0], [], []
        for target, features in self._pages_under(start):
            if soft404.is_same_page_as(probe, target.url, features):
                values.append(target.url.removeprefix(start).partition("&")[0])
            else:
                others.append(features)
        return others, values

    def _is_only_page(self, folder: str) -> bool:
        probe = self._probes[folder]
        is_notice = (
            probe.features and probe.features.is_also_home and probe.features.bare and not probe.features.says_missing
        )
        return bool(is_notice) and not self._has_other_pages(folder, probe)

    def is_parked(self, url: str) -> bool:
        """True if every path of the URL's host gets a parking page."""
        probe = self._probes.get(f"{urls.origin_of(url)}/")
        return bool(probe and probe.features and probe.features.placeholder == Placeholder.PARKED)

    def _pages_under(self, folder: str) -> list[tuple[Target, PageFeatures]]:
        targets = (
            target
            for target in self._store.targets.working_under(folder)
            if target.result and not target.result.location and target.result.content_type in _TEXT_TYPES
        )
        pages = ((target, self._store.documents.features(target.id)) for target in islice(targets, _PAGES_SAMPLED))
        return [(target, features) for target, features in pages if features]

    def _find_contrast(self, folder: str) -> PageFeatures | None:
        own = self._probes[folder].features
        pages = self._pages_under(f"{urls.origin_of(folder)}/")
        return next(
            (
                features
                for _, features in pages
                if own
                and features.words
                and (features.heading != own.heading if own.heading else features.title != own.title)
            ),
            None,
        )

    def check(self, chain: list[Target]) -> Outcome | None:
        """For a chain that ends in a 2xx, or at a URL that robots.txt disallows."""
        first, end = chain[0], chain[-1]
        if first.need & Need.START_URL:
            return None
        if first is not end and soft404.is_framework_error(end.url) and self._covers(end.url):
            return soft404.FRAMEWORK_ERROR
        if not (self._probes or self._unconfirmed or end.id in self._possible_error_pages):
            return None
        features = self._store.documents.features(end.id)
        if first is not end and soft404.is_surely_home(first.url, features):
            return None
        # A host that serves its home page for every path would make the home page itself look like an error.
        is_home = urls.without_index(end.url) in self._homes
        redirect_kind = (
            soft404.redirect_kind_of(redirect) if first is not end and (redirect := chain[-2].result) else ""
        )
        for hop in chain:
            for probe in self._probes_over(hop.url) if urls.without_index(hop.url) not in self._homes else ():
                if outcome := soft404.compare(
                    probe, hop.url, end.url, None if is_home else features, self._contrast(probe.folder), redirect_kind
                ):
                    is_notice = outcome.verdict == Verdict.BROKEN and self._only_page(probe.folder)
                    return soft404.ONLY_PAGE if is_notice else outcome
        beside = next(filter(None, map(self._unconfirmed.get, places.holding(first.url))), None)
        if beside and soft404.compare(beside, first.url, end.url, features, None, redirect_kind):
            return soft404.UNCONFIRMED
        if features and self._covers(end.url) and soft404.reads_like_an_error(chain[0].url, features):
            return soft404.SUSPECTED
        return None

    def _covers(self, url: str) -> bool:
        return soft404.applies(self._context, url in self._site)

    def _probes_over(self, url: str) -> list[Probe]:
        place = places.in_query(url)
        found = [self._probes[place.folder]] if place and place.folder in self._probes else []
        while True:
            url = urls.parent_of(url)
            if url in self._probes:
                found.append(self._probes[url])
            if urls.path_of(url) == "/":
                return found

    def is_error_page(self, target: Target) -> bool:
        """True for the page that unknown paths are sent to, unless the site also links to it."""
        return (
            bool(self._error_pages)
            and urls.without_query(target.url) in self._error_pages
            and not target.need & (Need.LINKED | Need.START_URL)
        )
