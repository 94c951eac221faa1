"""From a document's links to the targets that they name. Every link of a site passes through here."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from linkaudit.checks.anchors import fragments
from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, Target
from linkaudit.core.packed_links import hrefs_and_kinds
from linkaudit.core.urls.site import bare_host
from linkaudit.crawl.queue.frontier import Frontier, KnownUrl
from linkaudit.crawl.scope import traps
from linkaudit.crawl.scope.filters import INVALID_URL
from linkaudit.crawl.scope.sampling import WAITING, Sampler, is_sampled
from linkaudit.crawl.session.redaction import Redactor

# Given the pages that could be read and their link texts, names those to read, each with the rule that chose it.
Chooser = Callable[[dict[str, str]], Iterable[tuple[str, int | None]]]

_ByHref = dict[str, KnownUrl]
_MAX_CACHE_SIZE = 6_500_000  # in units of about 100 bytes. Past it, the caches are emptied
_SAME_FROM_ANY_FOLDER = ("/", *urls.WEB)
_HAS_HOST = re.compile(r"\s*(?:\w+:)?[/\\]{2}")
UNREQUESTED_KEPT = 200  # characters of a data: or javascript: URL


def every_page(candidates: dict[str, str]) -> Iterable[tuple[str, int | None]]:
    return ((url, None) for url in candidates)


@dataclass
class LinkResolver:
    _context: AuditContext
    _frontier: Frontier
    _redactor: Redactor
    _sampler: Sampler
    _is_forced: Callable[[str], bool]
    _needs_texts: bool  # a spider's rules may choose by a link's text

    def __post_init__(self) -> None:
        self._site, self._targets = self._context.site, self._context.store.targets
        self._by_href: dict[str, dict[str, KnownUrl]] = {}  # by the origin or folder that the href is resolved against
        self._fragment_refs: dict[str, dict[int, int]] = {}
        self._fragment_urls: dict[int, int] = {}  # by ref
        self._cache_size = 0

    def resolve(self, source: Target, document: Document, choose: Chooser, depth: int, flags: int = 0) -> list[int]:
        """Make a target of each link, and return their refs in order. `flags` are added to the needs of each."""
        if self._cache_size + 2 * len(self._frontier.known) > _MAX_CACHE_SIZE:
            self.clear_caches()
        self._redactor.document(document, source.url)
        base = document.base or source.url
        is_web = base.startswith(urls.WEB)
        from_origin = self._by_href.setdefault(urls.origin_of(base), {}) if is_web else {}
        from_folder = self._by_href.setdefault(urls.folder_of(base), {}) if is_web else {}
        from_page: dict[str, KnownUrl] = {}
        own_queries = f"{urls.without_query(source.url)}?"
        own_anchors = set(document.anchors or ())
        fragment_refs = self._fragment_refs
        refs: list[int] = []
        wanted: dict[KnownUrl, int] = {}
        candidates: dict[str, str] = {}
        unfinished: list[tuple[int, KnownUrl, str]] = []

        for href, need in zip(*hrefs_and_kinds(document.links), strict=True):
            need |= flags
            known = from_origin.get(href) or from_folder.get(href)
            if known and known.id and not need & ~known.need and (known.need & Need.CRAWL or not known.may_read):
                refs.append(known.id)  # as for each link of a menu
                continue
            address, _, fragment = href.partition("#")
            memo = from_origin if address.startswith(_SAME_FROM_ANY_FOLDER) else from_folder
            known = memo.get(address) or from_page.get(address)
            if known is None:
                known = self._resolve_href(href, base, document.encoding, memo, from_page)
            if fragment:
                if not need & Markup.VISIT or (known.id == source.id and fragment in own_anchors):
                    fragment = ""
                elif (
                    (by_url := fragment_refs.get(fragment))
                    and (ref := by_url.get(known.id))
                    and not need & ~known.need
                    and (known.need & Need.CRAWL or not known.may_read)
                ):
                    refs.append(ref)
                    continue
                fragment = fragment and fragments.anchor_in(fragment) * known.url.startswith(urls.WEB)
                need |= Need.ANCHORS if fragment else 0
            if known.may_read and need & Markup.VISIT and not known.need & Need.CRAWL:
                candidates.setdefault(known.url, document.links[len(refs)].text if self._needs_texts else "")
            if known.url.startswith(own_queries):  # a sort order or a filter is sampled, whoever links to it
                need &= ~Need.FROM_CONTENT
            if need & ~known.need:
                wanted[known] = wanted.get(known, 0) | need
            if fragment or not known.id:
                unfinished.append((len(refs), known, fragment))
            refs.append(known.id)

        rules = dict(choose(candidates)) if candidates else {}
        for url in rules:
            known = self._frontier.look_up(url)
            wanted[known] = wanted.get(known, 0) | Need.CRAWL
        for known, need in wanted.items():
            if need & Need.CRAWL and depth:
                self._require_page(known, need, depth, rules.get(known.url), source.url)
            else:
                self._frontier.require(known, need, depth, rules.get(known.url))
        for index, known, fragment in unfinished:
            refs[index] = self._fragment_ref(known.id, fragment) if fragment else known.id
        return refs

    def _require_page(self, known: KnownUrl, need: int, depth: int, rule: int | None, source_url: str) -> None:
        refusal = traps.trap(why) if (why := traps.trap_in(known.url, depth)) else None
        if is_sampled(known.url, depth, source_url) and not self._is_forced(known.url):
            need |= Need.SAMPLED
            refusal = refusal or (None if known.id or need & Need.FROM_CONTENT else WAITING)
        self._frontier.require(known, need, depth, rule, refusal=refusal)
        if refusal is WAITING:
            self._sampler.add(known.url, known.id)

    def url_ids(self, refs: list[int]) -> set[int]:
        """For the refs that `resolve` has just returned."""
        return {self._fragment_urls.get(ref, ref) for ref in refs}

    def _resolve_href(self, href: str, base: str, encoding: str, memo: _ByHref, from_page: _ByHref) -> KnownUrl:
        address = href.partition("#")[0]
        # A space before "#" is part of the path, where one at the very end is not.
        has_inner_space = address != href and address[-1:].isspace()
        url = urls.resolve(href if has_inner_space else address, base, encoding)
        if url is None:
            known = self._frontier.look_up(href)
            self._frontier.require(known, Markup.LINKED, 0, refusal=INVALID_URL)
            return known
        is_web = url.startswith(urls.WEB)
        known = self._frontier.look_up(urls.without_fragment(url) if is_web else url[:UNREQUESTED_KEPT])
        if self._site.is_folder and is_web and not _HAS_HOST.match(address):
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
        site = self._site
        if known.url not in site and base in site and bare_host(known.url) == site.host:
            self._frontier.require(known, Need.OUTSIDE_BASE, 0)
            self._frontier.require(self._frontier.look_up(site.under_base(known.url)), Need.STATUS, 1)

    def _fragment_ref(self, url_id: int, name: str) -> int:
        by_url = self._fragment_refs.setdefault(name, {})
        if url_id not in by_url:
            by_url[url_id] = -self._targets.fragment_id(url_id, name)
            self._fragment_urls[by_url[url_id]] = url_id
            self._cache_size += 1 if len(by_url) > 1 else 4
        return by_url[url_id]

    def clear_caches(self) -> None:
        self._by_href.clear()
        self._fragment_refs.clear()
        self._fragment_urls.clear()
        self._frontier.clear_cache()
        self._cache_size = 0
