"""Filling in `suggestion` from what the audit knows to work."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from linkaudit.checks.anchors import fragments
from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Link, Reason, Row, Verdict
from linkaudit.core.text import folded
from linkaudit.store.results import TargetTotal
from linkaudit.suggest import hrefs
from linkaudit.suggest.anchors import AnchorFinder, can_have_moved
from linkaudit.suggest.pages import PageFinder, loose

_VERDICTS = (Verdict.BROKEN, Verdict.WARNING)
_SOURCES_CONSULTED = 4
_LONGEST_CONSULTED = 5000  # links; a sitemap or a full index says little, and is slow to read
_LIKE_A_PATH = re.compile(r"/|\.\w+$")
_PAGER = re.compile(r"^\W*(?:next|prev|previous|up)\b", re.I)
_GONE = (403, 404, 410)
_SOURCE_FILE = re.compile(r"\.(?:md|rst)(?:$|#)", re.I)

_Reading = tuple[str, str | None]  # a dead target, and the address that a link to it may have meant instead


class _Fix(NamedTuple):
    url: str
    is_sure: bool


def _is_missing_page(total: TargetTotal, verdict: Verdict) -> bool:
    if verdict == Verdict.WARNING:
        return total.reason == Reason.REDIRECT_TO_HOME
    return total.reason == Reason.SOFT_404 or (total.reason == Reason.HTTP_STATUS and total.status_code in _GONE)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def _name_words(url: str) -> set[str]:
    return _words(loose(urls.without_query(url)).rpartition("/")[2])


class Suggester:
    def __init__(self, context: AuditContext, error_pages: set[int]) -> None:
        self._store, self._site, self._folder = context.store, context.site, context.folder
        self._error_pages = error_pages
        self._anchors = lru_cache(maxsize=64)(self._anchors_of)
        self._find = lru_cache(maxsize=10_000)(self._store.targets.find)
        self._links = lru_cache(maxsize=256)(self._links_by_target)
        self._missing_pages: dict[str, Verdict] = {}
        self._missing_anchors: dict[str, str] = {}  # the target, and the page on which its anchor was sought

    def fill(self) -> None:
        site, results = self._site, self._store.results
        for verdict in _VERDICTS:
            for total in results.totals(verdict):
                if total.reason == Reason.MISSING_FRAGMENT:
                    self._missing_anchors[total.target] = urls.without_fragment(
                        self._local(total.final_url or total.target)
                    )
                elif _is_missing_page(total, verdict) and self._local(total.target) in site:
                    self._missing_pages[total.target] = verdict
        if self._missing_pages or self._missing_anchors:
            pages, anchors = dict(self._page_fixes()), dict(self._anchor_fixes())
            results.set_suggestions(_VERDICTS, lambda row: self._for_row(row, pages, anchors.get(row.target_url)))

    def _local(self, shown_url: str) -> str:
        return self._site.local(self._site.from_display(shown_url))

    def _for_row(self, row: Row, pages: dict[_Reading, _Fix], fix: str | None) -> str | None:
        """`fix` is for a missing anchor."""
        if row.target_url in self._missing_pages:
            fix = self._page_for(row, pages)
            outside = hrefs.with_its_scheme(row.href) if row.element != "list" else None
            if outside and row.href.strip().partition("/")[0] not in (fix or ""):  # a folder may be named for a host
                return self._unless_dead(outside)
            if anchored := self._with_forgotten_hash(row):
                fix = anchored
            elif (
                fix and (name := row.href.strip().partition("#")[2]) and fragments.is_present(name, self._anchors(fix))
            ):
                fix = urls.resolve(f"#{name}", fix)
        elif fix and self._is_a_namesake_on_the_source(row, urls.without_fragment(fix)):
            return None
        return fix and self._site.display(self._site.as_written(fix, self._site.from_display(row.target_url)))

    def _is_a_namesake_on_the_source(self, row: Row, page: str) -> bool:
        """A section often links to the longer treatment of its subject, under the same heading on another page."""
        return page == self._local(row.source_url) and page != self._missing_anchors.get(row.target_url)

    def _unless_dead(self, address: str) -> str | None:
        url = urls.resolve(address, "about:blank")
        known = url and self._store.targets.find(urls.without_fragment(url))
        return None if known and known.result and known.result.status in _GONE else url

    def _with_forgotten_hash(self, row: Row) -> str | None:
        source = self._site.from_display(row.source_url)
        if row.element not in ("a", "area") or not source.startswith(urls.WEB):
            return None
        for page, anchor in hrefs.with_a_hash(row.href):
            url = urls.resolve(page, source) if page else source
            if url and anchor in self._anchors(url):
                return urls.resolve(f"#{anchor}", url)
        return None

    def _anchors_of(self, url: str) -> set[str]:
        target = self._find(url)
        return (self._store.documents.anchors(target.id) if target else None) or set()

    def _can_suggest(self, id_: int, url: str) -> bool:
        """A folder's page goes by its file's own address: not every host serves `/a` for a.html."""
        if id_ in self._error_pages or url not in self._site:
            return False
        name = urls.last_segment(url)
        if not self._site.is_folder or url.endswith("/") or "." in name:
            return True
        file = self._folder and self._folder.file_for(url)
        return bool(file and file.name == unquote(name))  # such as LICENSE

    def _working(self) -> Iterator[str]:
        for id_, url in self._store.targets.working():
            if self._can_suggest(id_, url):
                yield urls.path_and_query(url)

    def _unlinked_files(self, dead: list[str]) -> Iterator[str]:
        """The files beside the dead addresses that the audit never met: the only link to one may be the dead link."""
        if folder := self._folder:
            for address in sorted(set(map(urls.folder_of, dead))):
                files = folder.files_in(urls.origin_of(self._site.home) + address)
                unknown = (url for url in map(folder.url_of, files) if not self._store.targets.find(url))
                yield from map(urls.path_and_query, unknown)

    def _page_fixes(self) -> Iterator[tuple[_Reading, _Fix]]:
        if not self._missing_pages:
            return
        addresses = {target: urls.path_and_query(self._local(target)) for target in self._missing_pages}
        rows = (row for row in self._store.results.rows(_VERDICTS) if row.target_url in addresses)
        others = {(row.target_url, other) for row in rows if (other := self._from_its_file(row))}
        other_addresses = [address for _, address in others]
        working = chain(self._working(), self._unlinked_files([*addresses.values(), *other_addresses]))
        finder = PageFinder(addresses.values(), working, other_addresses)
        for target, other in (*((target, None) for target in addresses), *others):
            guess = finder.guess(other or addresses[target])
            url = guess and guess.address != addresses[target] and self._url_of(guess.address, target)
            if guess and url and (guess.is_sure or not self._is_another_page(target, url)):
                yield (target, other), _Fix(url, guess.is_sure)

    def _from_its_file(self, row: Row) -> str | None:
        """The address that a relative link has from `/a/b.md`, if it is on `/a/b/`.

        A generator that gives each page a folder adjusts the links whose files it finds, and leaves the others.
        """
        source = self._site.from_display(row.source_url)
        if not source.startswith(urls.WEB) or not source.endswith("/") or urls.path_of(source) == "/":
            return None
        url, usual = (urls.resolve(row.href, base) for base in (source[:-1], source))
        return urls.path_and_query(urls.without_fragment(url)) if url and url != usual else None

    def _page_for(self, row: Row, fixes: dict[_Reading, _Fix]) -> str | None:
        usual = fixes.get((row.target_url, None))
        other = fixes.get((row.target_url, address)) if (address := self._from_its_file(row)) else None
        is_for_a_generator = _SOURCE_FILE.search(row.href) or row.element != "a"
        if other is None or not (other.is_sure or is_for_a_generator):
            return usual.url if usual else None
        if usual and usual.url == self._local(row.source_url):
            return other.url  # a typo for index.md is not a link from a page to itself
        if usual and usual.url != other.url and usual.is_sure == other.is_sure:
            return None if is_for_a_generator else usual.url
        return usual.url if usual and usual.is_sure else other.url

    def _url_of(self, address: str, target: str) -> str | None:
        """On the origin where it was seen to work."""
        for origin in (urls.origin_of(self._local(target)), urls.origin_of(self._site.home)):
            known = self._store.targets.find(origin + address) or self._store.targets.find(
                origin + urls.without_query(address)
            )
            if known.result and known.result.succeeded if known else self._is_a_file(origin + address):
                return origin + address
        return None

    def _is_a_file(self, url: str) -> bool:
        return self._folder is not None and self._folder.file_for(url) is not None

    def _is_another_page(self, target: str, url: str) -> bool:
        """Evidence that the dead page was deleted, and that its near namesake is about something else."""
        targets = self._store.targets
        dead, candidate = targets.find(self._site.from_display(target)), targets.find(url)
        if dead is None or (candidate is None and not self._is_a_file(url)):
            return False
        if candidate is None and len({PurePosixPath(urls.without_query(one)).suffix for one in (url, target)}) > 1:
            return True  # main.h is no typo for main.c
        wanted = targets.fragments_of(dead.id)
        if wanted and candidate and self._store.documents.kind(candidate.id) == "page":
            return 2 * sum(fragments.is_present(name, self._anchors(url)) for _, name in wanted) <= len(wanted)
        rows = self._store.results.first_rows(self._missing_pages[target], target, _SOURCES_CONSULTED)
        features = candidate and self._store.documents.features(candidate.id)
        title = f" {features.title} {features.heading} ".lower() if features else ""
        if any(row.link_text and f" {row.link_text.lower()} " in title for row in rows):
            return False
        own_words = _name_words(target) - _name_words(url)
        names = (row.link_text for row in rows if " " in row.link_text or not _LIKE_A_PATH.search(row.link_text))
        if own_words and any(own_words <= _words(name) for name in names):
            return True  # a link's text would not repeat a typo
        if candidate is None:
            return False
        refs = [candidate.id, *(-id_ for id_, _ in targets.fragments_of(candidate.id))]

        def links_from(page: str) -> list[Link]:
            return [link for ref in refs for link in self._links(page).get(ref, ())]

        # A menu is on the candidate's own page too, and names it by its title or as the next page.
        menu = {folded(link.text) for link in links_from(self._site.display(url))}
        for row in rows:
            links = links_from(row.source_url)
            texts = {folded(link.text) for link in links if link.text} - menu
            texts = {text for text in texts if not _PAGER.search(text) and f" {text.lower()} " not in title}
            if (links and row.element != "a" and not own_words) or (
                texts and row.link_text and row.link_text not in texts
            ):
                return True  # one page has both, as two files or under different names
        return False

    def _links_by_target(self, source_url: str) -> dict[int, list[Link]]:
        source = self._store.targets.find(self._site.from_display(source_url))
        refs = self._store.documents.refs(source.id) if source else []
        by_ref: dict[int, list[Link]] = {}
        if source and len(refs) <= _LONGEST_CONSULTED:
            for ref, link in zip(refs, self._store.documents.links(source.id), strict=True):
                by_ref.setdefault(ref, []).append(link)
        return by_ref

    def _anchor_fixes(self) -> Iterator[tuple[str, str]]:
        names = {target: unquote(target.partition("#")[2]) for target in self._missing_anchors}
        holders = self._pages_holding({name for name in names.values() if can_have_moved(name)})
        finder_for = lru_cache(maxsize=8)(lambda page: AnchorFinder(self._anchors(page)))
        for target, page in self._missing_anchors.items():
            name, finder = names[target], finder_for(page)
            elsewhere = holders.get(name, []) if page in self._site else []
            anchor = finder.respelled(name) or (None if elsewhere else finder.nearest(name))
            if anchor is None and len(elsewhere) == 1:
                page, anchor = elsewhere[0], name
            if anchor and (url := urls.resolve(f"#{anchor.replace('%', '%25')}", page)):
                yield target, url

    def _pages_holding(self, names: set[str]) -> dict[str, list[str]]:
        """Up to two of the site's pages for each anchor. One page under two addresses counts once."""
        holders: dict[str, dict[int, str]] = {}
        for id_, url, digest, anchors in self._store.documents.all_anchors() if names else ():
            if self._can_suggest(id_, url):
                for name in names.intersection(anchors):
                    pages = holders.setdefault(name, {})
                    if len(pages) < 2 or digest in pages:
                        pages[digest] = min(url, pages.get(digest, url))
        return {name: list(pages.values()) for name, pages in holders.items()}
