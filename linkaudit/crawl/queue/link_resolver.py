"""From a document's links to the targets that they name. Every link of a site passes through here."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress, count, repeat
from operator import not_

from linkaudit.checks.anchors import fragments
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, Failure, FailureCode, Link, Target
from linkaudit.core.packed_links import hrefs_and_kinds
from linkaudit.core.urls.site import bare_host
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.queue.frontier import KnownUrl
from linkaudit.crawl.scope.filters import EXCLUDED, INVALID_URL
from linkaudit.crawl.scope.sampling import WAITING, is_sampled
from linkaudit.crawl.scope.traps import trap_in
from linkaudit.local.folder import TEXT_SYNTAXES
from linkaudit.local.repository import Repository
from linkaudit.local.routes import Route, Router
from linkaudit.local.text_routes import TextRouter
from linkaudit.options.ignore_table import matches_any

# Given the pages that could be read and their link texts, names those to read, each with the rule that chose it.
Chooser = Callable[[dict[str, str]], Iterable[tuple[str, int | None]]]

_ByHref = dict[str, KnownUrl]
_MAX_CACHE_SIZE = 6_500_000  # in units of about 100 bytes. Past it, the caches are emptied
_SAME_FROM_ANY_FOLDER = ("/", *urls.WEB)
_HAS_HOST = re.compile(r"\s*(?:\w+:)?[/\\]{2}")
_MARKED = Failure(FailureCode.EXCLUDED, "is marked in its file as not to be checked")
UNREQUESTED_KEPT = 200  # characters of a data: or javascript: URL


def every_page(candidates: dict[str, str]) -> Iterable[tuple[str, int | None]]:
    return ((url, None) for url in candidates)


class LinkResolver(CrawlPart):
    def _set_up(self) -> None:
        self._repository = self.context.folder if isinstance(self.context.folder, Repository) else None
        self._excluded = [pattern for pattern in self.options.exclude if "#" in pattern.pattern]
        self._by_href: dict[str, _ByHref] = {}  # by the origin or folder that the href is resolved against
        self._done: dict[tuple[str, int], dict[tuple[str, int], int]] = {}  # the refs of links that add nothing more
        self._fragment_refs: dict[str, dict[int, int]] = {}
        self._fragment_urls: dict[int, int] = {}  # by ref
        self._cache_size = 0

    def resolve(self, source: Target, document: Document, choose: Chooser, depth: int, flags: int = 0) -> list[int]:
        """Make a target of each link, and return their refs in order. `flags` are added to the needs of each."""
        self.crawl.redactor.document(document, source.url)
        if base := self.context.merge_base:
            here, deleted = base.not_ok.get(source.url, {}), base.not_ok.get("", {})
            added = {link.href for link in document.links if link.href not in here and link.href not in deleted}
            marked = [link._replace(kind=link.kind | Markup.ADDED * (link.href in added)) for link in document.links]
            document = replace(document, links=marked)
        has_marks = self.site.is_folder and any(kind & Markup.IGNORED for kind in hrefs_and_kinds(document.links)[1])
        if not (self._repository or self._excluded or has_marks):
            return self._resolve(source, document, choose, depth, flags)
        links, refused = self._route(source, document)
        refs = iter(self._resolve(source, replace(document, links=links), choose, depth, flags))
        return [ref or next(refs) for ref in refused]

    def _route(self, source: Target, document: Document) -> tuple[list[Link], list[int | None]]:
        """For a repository's links, those that are marked, and `exclude` patterns that have a fragment.

        Returns the links to resolve, and for each of the document's links its ref if it is refused.
        """
        file = self._repository and self._repository.file_for(source.url)
        make_router = TextRouter if file and file.name.endswith(tuple(TEXT_SYNTAXES)) else Router
        router = self._repository and file and make_router(self._repository, file, document)
        links: list[Link] = []
        refused: list[int | None] = []
        for link in document.links:
            route = router.route(link) if router else Route(link.href)
            if link.kind & Markup.IGNORED:
                url = urls.resolve(link.href, document.base or source.url) or link.href
                route = Route(url if "#" in url else f"{url}#", _MARKED)
            if not route.refusal and self._excluded and "#" in route.href:
                url = urls.resolve(route.href, document.base or source.url, document.encoding) or ""
                route = Route(url, EXCLUDED) if matches_any(self._excluded, self.site.display(url)) else route
            # A refused route has a fragment or no host, so other links to the same URL are still checked.
            refused.append(self._refuse(route.href, route.refusal).id if route.refusal else None)
            if not route.refusal:
                links.append(link if route.href == link.href else link._replace(href=route.href))
        return links, refused

    def _refuse(self, href: str, refusal: Failure) -> KnownUrl:
        known = self.crawl.frontier.look_up(href)
        self.crawl.frontier.require(known, Markup.LINKED, 0, refusal=refusal)
        return known

    def _resolve(self, source: Target, document: Document, choose: Chooser, depth: int, flags: int) -> list[int]:
        if self._cache_size + 2 * len(self.crawl.frontier.known) > _MAX_CACHE_SIZE:
            self.clear_caches()
        base = document.base or source.url
        places = (urls.origin_of(base), urls.folder_of(base)) if base.startswith(urls.WEB) else (base, base)
        from_origin, from_folder = (self._by_href.setdefault(place, {}) for place in places)
        done_in_origin, done_in_folder = (self._done.setdefault((place, flags), {}) for place in places)
        from_page: _ByHref = {}
        own_queries, own_anchors = f"{urls.without_query(source.url)}?", set(document.anchors or ())
        wanted: dict[KnownUrl, int] = {}
        candidates: dict[str, str] = {}
        unfinished: list[tuple[int, KnownUrl, str]] = []

        links = list(zip(*hrefs_and_kinds(document.links), strict=True))
        refs = list(map(done_in_origin.get, links, map(done_in_folder.get, links, repeat(0))))
        for index in compress(count(), map(not_, refs)):
            href, need = links[index]
            need |= flags
            address, _, fragment = href.partition("#")
            memo = from_origin if address.startswith(_SAME_FROM_ANY_FOLDER) else from_folder
            shared = memo.get(address)
            known = (
                shared or from_page.get(address) or self._resolve_href(href, base, document.encoding, memo, from_page)
            )
            if fragment:
                if known.id == source.id and fragment in own_anchors:
                    fragment, shared = "", None
                elif not (need & Markup.VISIT and known.url.startswith(urls.WEB)):
                    fragment = ""
                elif fragment := fragments.anchor_in(fragment):
                    need |= Need.ANCHORS
            if shared and known.id and not need & ~known.need and (known.need & Need.CRAWL or not known.may_read):
                refs[index] = self._fragment_ref(known.id, fragment) if fragment else known.id
                (done_in_origin if memo is from_origin else done_in_folder)[links[index]] = refs[index]
                self._cache_size += 3
                continue
            if known.may_read and need & Markup.VISIT and not known.need & Need.CRAWL:
                # A spider's rules may choose by a link's text.
                candidates.setdefault(known.url, document.links[index].text if self.crawl.has_own_rules else "")
            if known.url.startswith(own_queries):  # a sort order or a filter is sampled, whoever links to it
                need &= ~Need.FROM_CONTENT
            if need & ~known.need:
                wanted[known] = wanted.get(known, 0) | need
            if fragment or not known.id:
                unfinished.append((index, known, fragment))
            refs[index] = known.id

        rules = dict(choose(candidates)) if candidates else {}
        for url in rules:
            known = self.crawl.frontier.look_up(url)
            wanted[known] = wanted.get(known, 0) | Need.CRAWL
        for known, need in wanted.items():
            if need & Need.CRAWL and depth:
                self._require_page(known, need, depth, rules.get(known.url), source.url)
            else:
                self.crawl.frontier.require(known, need, depth, rules.get(known.url))
        for index, known, fragment in unfinished:
            refs[index] = self._fragment_ref(known.id, fragment) if fragment else known.id
        return refs

    def _require_page(self, known: KnownUrl, need: int, depth: int, rule: int | None, source_url: str) -> None:
        refusal = trap_in(known.url, depth)
        if is_sampled(known.url, depth, source_url) and not self.crawl.content.is_forced(known.url):
            need |= Need.SAMPLED
            refusal = refusal or (None if known.id or need & Need.FROM_CONTENT else WAITING)
        self.crawl.frontier.require(known, need, depth, rule, refusal=refusal)
        if refusal is WAITING:
            self.crawl.sampler.add(known.url, known.id)

    def url_ids(self, refs: list[int]) -> set[int]:
        """For the refs that `resolve` has just returned."""
        return {self._fragment_urls.get(ref, ref) for ref in refs}

    def _resolve_href(self, href: str, base: str, encoding: str, memo: _ByHref, from_page: _ByHref) -> KnownUrl:
        address = href.partition("#")[0]
        # A space before "#" is part of the path, where one at the very end is not.
        has_inner_space = address != href and address[-1:].isspace()
        url = urls.resolve(href if has_inner_space else address, base, encoding)
        if url is None:
            return self._refuse(href, INVALID_URL)
        is_web = url.startswith(urls.WEB)
        known = self.crawl.frontier.look_up(urls.without_fragment(url) if is_web else url[:UNREQUESTED_KEPT])
        if self.site.is_folder and is_web and not _HAS_HOST.match(address):
            self._check_base_path(known, base)
        # "", "?page=2" and "http:?page=2" depend on the page, and other letters on its encoding.
        if address[:1] > " " and address[0] != "?" and address[-1] > " " and (encoding == "utf-8" or href.isascii()):
            if address.startswith(urls.WEB) or not address.lower().startswith(("http:", "https:")):
                memo[address] = known
                self._cache_size += 1
        elif not address[-1:].isspace():
            from_page[address] = known
        return known

    def _check_base_path(self, known: KnownUrl, base: str) -> None:
        """A link that leaves base_url without naming a host may lack its path, so we check whether it works with it."""
        site = self.site
        if known.url not in site and base in site and bare_host(known.url) == site.host:
            self.crawl.frontier.require(known, Need.OUTSIDE_BASE, 0)
            self.crawl.frontier.require(self.crawl.frontier.look_up(site.under_base(known.url)), Need.STATUS, 1)

    def _fragment_ref(self, url_id: int, name: str) -> int:
        by_url = self._fragment_refs.setdefault(name, {})
        if url_id not in by_url:
            by_url[url_id] = -self.targets.fragment_id(url_id, name)
            self._fragment_urls[by_url[url_id]] = url_id
            self._cache_size += 1 if len(by_url) > 1 else 4
        return by_url[url_id]

    def clear_caches(self) -> None:
        self._by_href.clear()
        self._done.clear()
        self._fragment_refs.clear()
        self._fragment_urls.clear()
        self.crawl.frontier.clear_cache()
        self._cache_size = 0
