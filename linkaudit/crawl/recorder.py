"""Storing an answer together with its links and the targets that they add."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from scrapy.http import Response

from linkaudit.core import soft404, traps, urls
from linkaudit.core.model import Document, Link, Look, Need, Target, Verdict
from linkaudit.crawl import reading
from linkaudit.crawl.budget import Budget
from linkaudit.crawl.fetch import PAGE_NEEDS, Fetch
from linkaudit.crawl.frontier import Frontier, trap
from linkaudit.crawl.linker import Linker
from linkaudit.crawl.prober import Prober
from linkaudit.crawl.seeds import Seeds
from linkaudit.options.credentials import Credentials
from linkaudit.store import Store

_TWINS_COMPARED = 20


class Follower(Protocol):
    """The spider's say in what is read."""

    def pages_to_read(
        self, response: Response, source: Target, candidates: dict[str, str]
    ) -> Iterable[tuple[str, int | None]]: ...

    def sitemap_entries(self, entries: list[Link]) -> list[Link]: ...


class Recorder:
    def __init__(
        self,
        store: Store,
        frontier: Frontier,
        seeds: Seeds,
        budget: Budget,
        prober: Prober,
        credentials: Credentials,
        follower: Follower,
    ) -> None:
        self._store = store
        self._frontier = frontier
        self._seeds = seeds
        self._budget = budget
        self._prober = prober
        self._credentials = credentials
        self._follower = follower
        self._linker = Linker(frontier, store.targets)
        self.variants = traps.QueryVariants()

    def record(self, fetch: Fetch, response: Response | None) -> None:
        """Nothing is committed in here, so all of it is stored or none."""
        target, answer = fetch.target, fetch.answer
        if response is not None and fetch.wants_body and (response.body or not answer.trouble):
            fetch.was_read = self._read(fetch, response)
            answer.served = target.need | PAGE_NEEDS
        elif target.rounds:
            self._store.documents.forget(target.id)
        if self._seeds.is_start_page(target):
            self._seeds.start_answered(answer, fetch.was_read)
        self._frontier.finish(fetch)
        if target.need & (Need.CRAWL | Need.SITEMAP):
            self._budget.advance()

    def _read(self, fetch: Fetch, response: Response) -> bool:
        """True if it is a page whose links were recorded."""
        target = fetch.target
        probe = self._prober.soft_probe(target.url)
        with_links = bool(target.need & Need.CRAWL) and self._budget.allows(target)
        document = reading.read(fetch, response.body, with_links, host_is_soft=probe is not None)
        if document is None:
            return False
        look = document.look
        if look is None:
            refs = self._link_sitemap(target, document) if document.kind == "sitemap" else self._link(target, document)
            self._store.documents.save(target.id, document, refs)
            return False
        if with_links and self._is_dead_end(fetch, document, look, probe):
            with_links = False
        page_refs = self._link_page(target, document, look, response) if with_links else None
        self._store.documents.save(target.id, document, page_refs, soft404.gives_cause(target.url, look))
        self._budget.pages_read += with_links
        return with_links

    def _is_dead_end(self, fetch: Fetch, document: Document, look: Look, probe: soft404.Probe | None) -> bool:
        """The relative links of a page that is served for every path lead ever deeper."""
        target = fetch.target
        if target.need & Need.TYPED:
            return self._seeds.is_login_instead(target, look)
        trouble = probe and soft404.compare(probe, target.url, target.url, look)
        if trouble and trouble.verdict == Verdict.BROKEN:
            return True
        if not target.depth or look.words is None or not any(map(_leads_deeper, document.links)):
            return False
        twins = self._store.documents.urls_with_digest(look.digest, _TWINS_COMPARED)
        if sum(traps.is_nested_in(target.url, twin) for twin in twins) < 2:
            return False
        fetch.answer.trouble = trap("it repeats the pages above it")
        return True

    def _link_page(self, target: Target, document: Document, look: Look, response: Response) -> list[int]:
        path = urls.without_query(target.url)
        led_elsewhere = False

        def choose(candidates: dict[str, str]) -> Iterable[tuple[str, int | None]]:
            nonlocal led_elsewhere
            led_elsewhere = "?" in target.url and any(urls.without_query(url) != path for url in candidates)
            return self._follower.pages_to_read(response, target, candidates)

        refs = self._linker.link(target, self._scrubbed(document), choose, target.depth + 1)
        if "?" in target.url:
            self.variants.note(target.url, look, led_elsewhere)
        return refs

    def _link_sitemap(self, target: Target, document: Document) -> list[int]:
        self._seeds.sitemap_read(target, document)
        document.links = self._follower.sitemap_entries(document.links)
        refs = self._linker.link(target, self._scrubbed(document), lambda pages: ((url, None) for url in pages), 0)
        if self._frontier.holds_pages:
            self._store.targets.make_seeds(refs)
        return refs

    def _link(self, target: Target, document: Document) -> list[int]:
        return self._linker.link(target, self._scrubbed(document), lambda _: (), target.depth)

    def _scrubbed(self, document: Document) -> Document:
        if self._credentials:
            document.links = [(self._credentials.without_login(link[0]), *link[1:]) for link in document.links]
        return document


def _leads_deeper(link: Link) -> bool:
    href = link[0]
    return bool(link[1] & Need.VISIT) and "/" in href and href[0] not in "/#?." and ":" not in href
