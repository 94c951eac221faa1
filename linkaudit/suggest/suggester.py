"""Filling in `suggestion`: from history first, then from the link's own words, and last from a resemblance."""

import posixpath
import re
from functools import cached_property
from urllib.parse import unquote

from linkaudit.checks.anchors import fragments
from linkaudit.checks.context import AuditContext
from linkaudit.checks.links import LinkChecker
from linkaudit.core import urls
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.rows import Row
from linkaudit.local.folder import is_markdown
from linkaudit.suggest import hrefs
from linkaudit.suggest.known import KnownPages
from linkaudit.suggest.moved import OutsidePages, moved_pages
from linkaudit.suggest.pages import Match, PageFinder, corrects, is_in_other_package, loose
from linkaudit.suggest.repository import is_usual
from linkaudit.suggest.sections import key_of, only, words_in

_VERDICTS = (Verdict.BROKEN, Verdict.WARNING)
_GONE = (403, 404, 410)
_MOST_NAMESAKES = 20  # each is read
_FORMS = ("form", "button")  # their action is a program, which no page can replace
_PARTIAL_CLONE = "This clone lacks part of its history, which may show what a dead link became. Try a full clone."
_SOURCE_FILE = re.compile(r"\.(?:md|rst)(?:$|#)", re.I)


def _is_missing_page(row: Row) -> bool:
    if row.verdict == Verdict.WARNING:
        return row.reason == Reason.REDIRECT_TO_HOME
    return row.reason == Reason.SOFT_404 or (row.reason == Reason.HTTP_STATUS and row.status_code in _GONE)


class Suggester:
    def __init__(self, context: AuditContext, checker: LinkChecker, error_pages: set[int]) -> None:
        self._context, self._site = context, context.site
        self._known, self._outside = KnownPages(context, error_pages), OutsidePages(context, checker)
        rows = filter(_is_missing_page, context.store.results.rows(_VERDICTS))
        self._dead = {url for row in rows if (url := self._local(row.target_url)) in self._site}
        self._found: dict[tuple[str, ...], Match | None] = {}

    @cached_property
    def _finder(self) -> PageFinder:
        return PageFinder(self._known.urls, map(urls.path_of, self._dead))

    @cached_property
    def _moved(self) -> dict[str, str | None]:
        return dict(moved_pages(self._context, self._dead))

    @property
    def _knows_all_names(self) -> bool:
        """If so, a name that history lacks never existed."""
        return bool(self._known.root and self._known.git.commits.is_whole)

    def fill(self) -> list[str]:
        """Returns hints."""
        self._context.store.results.set_suggestions(_VERDICTS, self.suggest)
        return [_PARTIAL_CLONE] if "git" in vars(self._known) and self._known.git.commits.is_partial else []

    def suggest(self, row: Row) -> Match | None:
        """For the link that has the row's `href` and `link_text`."""
        target, fragment, found = self._local(row.target_url), row.target_url.partition("#")[2], None
        if row.reason == Reason.MISSING_FRAGMENT:
            page = self._local(row.final_url or row.target_url)
            found = self._with_anchor(row, Match(page, True), fragment, self._known.path_of(page))
        elif target in self._dead and _is_missing_page(row) and row.element not in _FORMS:
            if (key := (target, row.href, row.link_text, row.element, self._place_of(row))) not in self._found:
                self._found[key] = self._for_missing_page(row, target)
            found = self._found[key]
            is_own_page = found and is_markdown(row.source_url) and found.address == self._local(row.source_url)
            if found and is_own_page and found.address.lower() != target.lower():
                found = found._replace(has_evidence=False)  # a menu links to its own page, but a text seldom does
        elif _is_missing_page(row) and row.element not in _FORMS and (moved := self._outside.match(row)):
            found = self._with_anchor(row, moved, row.href.strip().partition("#")[2], None)
        url = found and self._site.as_written(found.address, self._site.from_display(row.target_url))
        return Match(self._site.display(url), found.has_evidence) if found and url else None

    def _place_of(self, row: Row) -> str:
        """With no history, a template's link has one suggestion for each folder, unless it may name an anchor."""
        has_history = self._known.root and self._known.git.commits.changing
        is_own = row.source_url.endswith("/") or "/" not in row.href or has_history
        return row.source_url if is_own else urls.folder_of(row.source_url)

    def _local(self, shown_url: str) -> str:
        return urls.without_fragment(self._site.local(self._site.from_display(shown_url)))

    def _for_missing_page(self, row: Row, target: str) -> Match | None:
        href, _, name = row.href.strip().partition("#")
        source = self._known.path_of(self._local(row.source_url))
        path = f"/{self._known.route_of(target)}" if "//" in href or href.startswith("/") else urls.without_query(href)
        path = self._known.deleted_file(self._local(row.source_url), href) or path
        trace = self._known.git.trace(source, path) if source else None
        has_existed = bool(trace) or target in self._moved
        moved = self._known.url_of(trace[1]) if trace else self._moved.get(target)
        page = Match(moved, True) if moved else self._by_name(row, target, has_existed)
        if not (has_existed or (page and page.has_evidence)):
            if typed := self._with_a_part_left_out(row, page):
                return Match(typed, True)
            trace = self._known.git.nearby(source, path) if self._knows_all_names and source else None
            url = self._known.url_of(trace[1]) if trace else self._namesake_with(name, target)
            page = Match(url, True) if url else page
        now, root = page and self._known.path_of(page.address), self._known.root
        if now and root and source and not moved and is_in_other_package(root, now, source, path):
            return None
        if page and trace and not posixpath.splitext(href)[1]:  # a link to a folder was followed by its README
            page = page._replace(address=re.sub(r"(?<=/)README\.md$", "", page.address))
        if page and "?" in target and "?" not in page.address:
            page = page._replace(address=page.address + target[target.index("?") :])
        return self._with_anchor(row, page, name, trace[0] if trace else now)

    def _namesake_with(self, anchor: str, target: str) -> str | None:
        """The only page of the dead name that has the link's anchor."""
        if not (anchor and self._knows_all_names) or is_usual(urls.last_segment(target)):
            return None
        namesakes = [self._known.urls[one] for one in self._finder.namesakes(urls.path_of(target))]
        anchors = {url: self._known.anchors(url) for url in namesakes if len(namesakes) <= _MOST_NAMESAKES}
        return only([url for url, own in anchors.items() if own and own.respelled(unquote(anchor))])

    def _by_name(self, row: Row, target: str, has_existed: bool) -> Match | None:
        readings = [target, other] if (other := self._from_its_file(row)) else [target]
        if _SOURCE_FILE.search(row.href) or row.element != "a":
            readings.reverse()
        readings += self._known.in_sources(self._local(row.source_url), urls.without_fragment(row.href))
        if not (match := _best([self._finder.find(urls.path_and_query(one)) for one in readings])):
            return None
        url = self._known.urls[match.address]
        dead, found = (words_in(posixpath.basename(loose(urls.without_query(one)))) for one in (target, url))
        # A deleted page is no typo, and a link's text would not repeat one.
        is_in_text = dead <= words_in(row.link_text) and not (match.has_evidence or "." in row.link_text)
        if url == target or (dead != found and (has_existed or is_in_text)):
            return None
        is_listing = self._context.folder and "." in urls.last_segment(target) and not self._known.file_of(url)
        is_corrected = any(corrects(row.link_text, loose(urls.path_of(one)), loose(match.address)) for one in readings)
        has_evidence = match.has_evidence or (is_corrected and self._knows_all_names)
        return Match(url, has_evidence and not (has_existed or is_listing))

    def _from_its_file(self, row: Row) -> str | None:
        """The URL that a relative link has from `/a/b.md`, if it is on `/a/b/`.

        A generator that gives each page a folder adjusts the links whose files it finds, and leaves the others.
        """
        source = self._site.from_display(row.source_url)
        is_folder = source.startswith(urls.WEB) and source.endswith("/") and urls.path_of(source) != "/"
        url = urls.resolve(urls.without_fragment(row.href), source[:-1]) if is_folder else None
        return url if url and url in self._site else None

    def _with_a_part_left_out(self, row: Row, page: Match | None) -> str | None:
        """Its scheme, or its `#`."""
        outside = hrefs.with_its_scheme(row.href) if row.element != "list" else None
        if outside and not (page and row.href.strip().partition("/")[0] in page.address):  # a folder named for a host
            url = urls.resolve(outside, "about:blank")
            known = url and self._context.store.targets.find(urls.without_fragment(url))
            return None if known and known.result and known.result.status in _GONE else url
        address, _, anchor = unquote(row.href.strip()).rpartition("#")  # it may have been escaped
        is_link = row.element in ("a", "area") and "#" not in row.href and "/" not in anchor
        url = urls.resolve(address, self._site.from_display(row.source_url)) if is_link else None
        anchors = url and self._known.anchors(url)
        return urls.resolve(f"#{anchor}", url) if url and anchors and anchors.respelled(anchor) == anchor else None

    def _with_anchor(self, row: Row, page: Match | None, fragment: str, path: str | None) -> Match | None:
        """`page` is where the link's page is now, and `path` the file that it was."""
        name, anchors = unquote(fragments.anchor_in(fragment)), page and self._known.anchors(page.address)
        may_have_it = row.reason != Reason.MISSING_FRAGMENT and (anchors is None or name in anchors)
        if page and (not name or may_have_it):
            return Match(page.address + f"#{fragment}" * bool(fragment), page.has_evidence)
        if page and anchors and (anchor := anchors.respelled(name)):
            return _at(page, Match(anchor, True))
        now = page and self._known.path_of(page.address)
        fate = self._known.git.renames.anchor(path, key_of(name)) if path and key_of(name) else None
        if now and key_of(name) and not isinstance(fate, tuple):
            fate = self._known.git.renames.translated(now, key_of(name)) or fate
        moved = fate[0] if isinstance(fate, tuple) else None
        url = page.address if page and moved == now else self._known.url_of(moved)
        if isinstance(fate, tuple) and url and (own := self._known.anchors(url)) and (anchor := own.of_key(fate[1])):
            found = Match(url, not page or page.has_evidence)
            is_whole_page = fate[1] == own.title_key and found != page  # the section became a page
            return found if is_whole_page else _at(found, Match(anchor, True))
        if not (page and anchors):
            return None
        by_words = anchors.by_words(name, row.link_text, fate if isinstance(fate, set) else ())
        typo = None if fate else anchors.nearest(name, row.link_text if self._knows_all_names else "")
        if match := _best([by_words, typo]):
            return _at(page, match)
        return Match(page.address, False) if page.has_evidence and row.reason != Reason.MISSING_FRAGMENT else None


def _best(matches: list[Match | None]) -> Match | None:
    return max(filter(None, matches), key=lambda one: one.has_evidence, default=None)


def _at(page: Match, anchor: Match) -> Match:
    url = urls.resolve(f"#{anchor.address.replace('%', '%25')}", page.address)
    return Match(url or page.address, page.has_evidence and anchor.has_evidence)
