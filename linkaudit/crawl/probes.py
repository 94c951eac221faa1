"""Requesting a link's address with a made-up value, and the controls that show what the response means."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterator

from linkaudit.checks.controls import item_at
from linkaudit.checks.soft404 import comparison
from linkaudit.checks.soft404.checker import pages_at
from linkaudit.checks.verdicts import chain_from
from linkaudit.core import urls
from linkaudit.core.flags import Need, Observed
from linkaudit.core.models import FailureCode, FetchResult, Outcome, PageFeatures
from linkaudit.core.urls import places
from linkaudit.core.urls.patterns import pattern_of
from linkaudit.core.urls.places import Probe
from linkaudit.crawl import bodies
from linkaudit.crawl.hosts.limiter import SILENT_SECONDS, Host
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect.actions import Risk
from linkaudit.parsers.html.features import SHORT_TEXT_LIMIT

# A host gets a number of probes, and one more for each so many places.
_SITE_PROBES, _OTHER_PROBES = (50, 50), (20, 10)
_LONG_PAGES_COMPARED = 3
_RESULTS_BEFORE_EARLY_PROBES = 200


def _may_be_a_page(result: FetchResult) -> bool:
    return result.is_html or bodies.is_message_sized(result)


class Prober(CrawlPart):
    def _set_up(self) -> None:
        self._probes = {probe.place: probe for probe in self.store.probes.all()}
        self._requested = set(self._probes)
        self._pending: set[str] = set()  # the places whose probes are under way
        self._candidates_at = (-1, False, 0)  # they change only with a new result, or a probe that gets a page
        self._known_candidates: list[tuple[int, str, str]] = []
        self._compared: set[str] = set()  # the URLs that were queued again for their text
        self._last_early_probes = (0, 0)  # how many results and awaited hosts there were

    def is_root_due(self, url: str, on_site: bool) -> bool:
        """True if the host's root is to be probed before this link is requested."""
        if places.root_of(url) in self._requested or not comparison.applies(self.context, on_site):
            return False
        # Whether a probe of another host may carry its login depends on the link's response.
        return on_site or not (urls.path_and_query(url) == "/" or item_at(url) or self.credentials.apply_to(url))

    def probe_root(self, url: str, host: Host) -> None:
        """The site's pages can't be read without it. A silent host's links don't wait, and are its second try."""
        probe = self._start(places.root_of(url), url)
        timeout = None if host is self.crawl.hosts.site else SILENT_SECONDS * (not host.is_silent)
        self.crawl.tasks.start(asyncio.wait([probe], timeout=timeout), pause=host)

    def has_soft_404s(self, url: str) -> bool:
        """Also true while that is not known yet."""
        probe = self._probes.get(root := places.root_of(url))
        return url in self._compared or root in self._pending or bool(probe and probe.is_soft)

    def compare(self, url: str, final_url: str, features: PageFeatures | None) -> Outcome | None:
        """With the probe of the URL's host."""
        probe = self._probes.get(places.root_of(url))
        return probe and comparison.compare(probe, url, final_url, features)

    def on_timer(self) -> None:
        """While the slowest hosts are awaited, the others are probed."""
        results, (results_before, hosts_before) = self.crawl.checked, self._last_early_probes
        hosts = self.crawl.hosts.awaited_hosts() if results >= _RESULTS_BEFORE_EARLY_PROBES else 0
        # It goes through all results, so it is repeated only once they have doubled or the hosts have halved.
        if hosts and (results >= 2 * results_before or 2 * hosts <= hosts_before):
            self._last_early_probes = (results, hosts)
            self._probe_places(is_early=True)

    def on_idle(self) -> None:
        self._probe_places(is_early=False)
        if not self.crawl.tasks:
            self.crawl.frontier.retry(self._pages_to_compare())

    def _probe_places(self, is_early: bool) -> None:
        """All of a host's links must have results, so that their order has no part."""
        links, sections = defaultdict[str, list[str]](list), defaultdict[str, list[tuple[int, str]]](list)
        state = (self.crawl.checked, is_early, sum(one.is_soft for one in self._probes.values()))
        if self._candidates_at != state:
            self._candidates_at, self._known_candidates = state, sorted(self._candidates(is_early))
        for length, place, url in self._known_candidates:
            links[place].append(url)
            if len(links[place]) == 1:
                sections[places.section_of(place)].append((length, place))
        # Every section gets one probe before any gets a second. Places with signs of an error come before both.
        by_host = defaultdict[str, list[tuple[int, int, str]]](list)
        for section in sections.values():
            for turn, (length, place) in enumerate(section):
                by_host[urls.origin_of(place)].append((turn if length >= 0 else -1, length, place))
        # Where one part of a section has an error page, the other parts may have one too.
        errors = (one for one in self._probes.values() if one.is_soft and one.features and one.features.says_missing)
        due = [place for one in errors if one.is_of_folder for _, place in sections[places.section_of(one.place)]]
        for ranked in map(sorted, by_host.values()):
            least, places_per_probe = _SITE_PROBES if ranked[0][2] in self.site else _OTHER_PROBES
            limit = least + len(ranked) // places_per_probe
            due += (entry[2] for entry in ranked[: limit + min(3 * limit, sum(entry[0] < 0 for entry in ranked))])
        for place in due:
            if place not in self._requested:
                self._start(place, next(filter(self._had_login, links[place]), links[place][0]))

    def _is_on_finished_host(self, url: str) -> bool:
        return url not in self.site and not self.crawl.hosts.queue_for(url, on_site=False).host.has_work

    def _candidates(self, is_early: bool) -> Iterator[tuple[int, str, str]]:
        """The length of a link's text, or -1 if it has signs of an error; a place in the link; and the link."""
        targets, documents = self.targets, self.store.documents
        error_pages = documents.possible_error_pages()
        short_length = documents.median_length() * comparison.SHORT_FRACTION
        short = set(documents.short_or_repeated(short_length, SHORT_TEXT_LIMIT))
        compared = targets.compared_since(self.context.record.started)
        for target in (one for one in compared if not is_early or self._is_on_finished_host(one.url)):
            url, end, on_site = target.url, chain_from(target, targets.find)[0][-1], target.url in self.site
            is_general = urls.is_home(end.url) > urls.is_home(url) or comparison.is_listing_of(url, end.url)
            is_disallowed = end.result and end.result.failed_with(FailureCode.ROBOTS)
            has_signs = end.id in error_pages or (end is not target and (is_general or is_disallowed))
            # The site's pages were read, so a name in a path needs a probe only if its page looks like an error.
            with_names = not on_site or has_signs or end.url in short
            if not (with_names or pattern_of(url)) or target.need & Need.START_URL or item_at(url):
                continue
            if target.result and target.result.observed & Observed.ACTS:
                continue
            if (result := end.result) and result.succeeded and not _may_be_a_page(result):
                continue
            page = documents.features(end.id)
            if comparison.applies(self.context, on_site) and not self.compare(url, end.url, page):
                is_anonymous = target.result and target.result.anonymous  # it can't be shown to be broken
                length = -1 if has_signs and not is_anonymous else page.length if page else SHORT_TEXT_LIMIT
                found = places.places_in(url)
                ids = [one for one in found if not places.is_name(one) and (has_signs or found[one] not in ("0", "1"))]
                with_names &= on_site or has_signs or not any(map(self._replaces_name_probe, ids))
                names = filter(places.is_name, found) if with_names else ()
                yield from ((length, place, url) for place in (*ids, *names))

    def _replaces_name_probe(self, place: str) -> bool:
        """`story-{0}` gives a made-up name too, so another is needed only if that gets a page."""
        is_in_name = re.search(r"[a-z][^/]*\{0\}[^/]*/?$", place.split("/", 3)[3]) and "?" not in place
        return bool(is_in_name) and not (place in self._probes and self._probes[place].is_soft)

    def _pages_to_compare(self) -> list[int]:
        """Those whose text was not read, as their place had not been probed yet."""
        due = {
            target.url: target.id
            for probe in self._probes.values()
            if probe.is_soft and not (probe.is_of_folder and probe.place in self.site)
            for target, page in pages_at(self.store, probe.place, limit=None)
            if page is None or (page.words is None and target.url not in self.site)
            if target.need & Need.CHECK_SOFT_404 and target.url not in self._compared and (result := target.result)
            if _may_be_a_page(result) and (result.answered or 0) >= self.context.record.started
        }
        self._compared.update(due)
        return list(due.values())

    def _had_login(self, link: str) -> bool:
        """True if the link was requested with the login, and returned a page."""
        target = self.targets.find(link) if self.credentials.apply_to(link) else None
        result = target and target.result
        return bool(result and result.status == 200 and result.is_html and not (result.anonymous or result.location))

    def _start(self, place: str, link: str) -> asyncio.Task[None]:
        """`link` is the one to imitate."""
        self._requested.add(place)
        self._pending.add(place)
        # The site's root is probed as its start page was requested.
        with_login = self._had_login(link) or (place == places.root_of(link) and link in self.site)
        return self.crawl.tasks.start(self._probe(place, link, with_login))

    async def _probe(self, place: str, link: str, with_login: bool) -> None:
        probe = await self._request(place, places.made_up_url(place), with_login)
        if probe and probe.is_soft and (page := probe.features) and not page.shell:
            if not probe.is_of_folder and link in self.site:
                await self._read_long_pages(place, page)
            # Another host's pages may not have been read yet.
            known = [one for _, one in pages_at(self.store, place)]
            is_needed = not all(one and comparison.is_renamed(page, one) for one in known) or probe.was_redirected_away
            if (is_needed or probe.is_of_folder or not known) and not comparison.announces_an_error(page):
                is_lone = not any(one and not comparison.is_same_page_as(probe, link, one) for one in known)
                await self._send_controls(probe, page, link, with_login, is_lone)
        self._pending.remove(place)
        if probe:
            self._probes[place] = probe
            self.store.probes.save(probe)

    async def _request(self, place: str, url: str, with_login: bool) -> Probe | None:
        """None if it failed, so that a resumed audit tries again."""
        if not self.crawl.filter.allows(url):
            return None
        reply = await self.crawl.internal.follow(url, Need.ANCHORS | Need.AFTER_ANONYMOUS * (not with_login), retries=2)
        result = reply.result
        if result.failure:
            return None
        features = result.features
        if result.document and features:
            features.forwards_to = None
            comparison.note_links(place, url, result.document, features, url in self.site)
            self.credentials.scrub(result.document)
        redirect = result if result.location else reply.redirect
        final_url = urls.without_fragment(result.location or reply.job.url)
        return Probe(place, url, final_url, result.status, features, comparison.redirect_kind_of(redirect))

    async def _page_at(self, place: str, url: str, with_login: bool = False) -> PageFeatures | None:
        """None if the URL gets an error, a login form or a redirect to the home page."""
        reply = await self._request(place, url, with_login)
        if not (reply and reply.status == 200 and (page := reply.features)):
            return None
        is_sent_home = urls.is_home(reply.final_url) > urls.is_home(url)
        return None if is_sent_home or page.only_form or comparison.announces_an_error(page) else page

    async def _send_controls(
        self, probe: Probe, page: PageFeatures, link: str, with_login: bool, is_lone: bool
    ) -> None:
        """Notes the results in `page`. An address that may exist, and that no link names, never gets the login."""
        place, is_external = probe.place, link not in self.site
        if page.words and not (probe.was_redirected_away or page.placeholder):  # which words change?
            second = await self._page_at(place, places.made_up_url(place), with_login)
            if second and second.words and not comparison.is_renamed(page, second):
                ours, theirs = set(page.words), set(second.words)
                page.words, page.varying = sorted(ours & theirs), max(len(ours - theirs), len(theirs - ours))
        if probe.is_of_host:
            if is_external and (page.bare or page.is_application) and not urls.is_home(probe.final_url):
                page.is_also_home = await self._gets_same_page(probe, probe.folder)
        elif probe.is_of_folder:
            page.is_not_default = is_external and not with_login and await self._is_not_the_folders(probe, page)
        else:
            _, need = self.targets.id_and_need(link) or (0, 0)
            if probe.shape == "0" and is_lone and not with_login and self.crawl.filter.risk(link, need) == Risk.SAFE:
                first = await self._page_at(place, places.url_at(place, "1"))  # another record to compare with
                if first and comparison.is_renamed(page, first):
                    page.is_unlike_first = probe.was_redirected_away or comparison.is_unlike(page, [first])
            # A server with a default gives it for a blank value too. One that clamps gives its first page for 0.
            if probe.shape in ("", "0") and (page.is_unlike_first or not is_lone):
                blank = await self._page_at(place, places.url_at(place, probe.shape), with_login)
                page.is_not_default = bool(blank and not blank.says_missing and comparison.is_renamed(page, blank))

    async def _is_not_the_folders(self, probe: Probe, page: PageFeatures) -> bool:
        """A server that ignores the rest of a path gives a folder's own page, and not for a made-up folder."""
        for folder in reversed(urls.folders_above(probe.folder)[1:]):
            own = await self._page_at(probe.place, folder)
            if own and not own.says_missing and comparison.is_renamed(page, own):
                return True
            beside = places.made_up_url(urls.parent_of(folder) + "{}")
            if probe.was_redirected_away or not await self._gets_same_page(probe, beside):
                return not probe.was_redirected_away and await self._gets_same_page(probe, f"{beside}/{probe.name}")
        return False

    async def _gets_same_page(self, probe: Probe, url: str) -> bool:
        page = await self._page_at(probe.place, url)
        return page is not None and comparison.is_same_page_as(probe, url, page)

    async def _read_long_pages(self, place: str, page: PageFeatures) -> None:
        """Only the start of the site's pages was kept, and an error page may have a long header."""
        long = {target.url: (target, one) for target, one in pages_at(self.store, place) if one and one.words is None}
        alike = [
            url
            for url, (_, one) in long.items()
            if page.length >= SHORT_TEXT_LIMIT and not comparison.is_renamed(page, one)
        ]
        others = [url for url in long if url not in alike and not comparison.is_brief(page)]
        for url in alike + others[:_LONG_PAGES_COMPARED]:
            if whole := await self._page_at(place, url, self._had_login(url)):
                self.store.documents.add_words(long[url][0].id, whole)
