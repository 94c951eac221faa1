"""Storing an answer together with its links and the targets that they add."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from scrapy.http import Response

from linkaudit.checks import login, soft404
from linkaudit.core import urls
from linkaudit.core.models import Document, Link, LinkKind, Need, PageFeatures, Target, Verdict
from linkaudit.crawl import parsing, traps
from linkaudit.crawl.budget import Budget
from linkaudit.crawl.frontier import Frontier, trap
from linkaudit.crawl.job import PAGE_NEEDS, Fetch
from linkaudit.crawl.link_resolver import LinkResolver, every_page
from linkaudit.crawl.probes import Prober
from linkaudit.crawl.seeds import Seeds
from linkaudit.crawl.session import AuditContext
from linkaudit.parsers.html_links import address_in_refresh

_TWINS_COMPARED = 20
_VARIANT_COST = "variant_cost "  # in the audit's state, before each path


class Follower(Protocol):
    """The spider's say in what is read."""

    def pages_to_read(
        self, response: Response, source: Target, candidates: dict[str, str]
    ) -> Iterable[tuple[str, int | None]]: ...

    def sitemap_entries(self, entries: list[Link]) -> list[Link]: ...


class Recorder:
    def __init__(
        self,
        session: AuditContext,
        frontier: Frontier,
        link_resolver: LinkResolver,
        seeds: Seeds,
        budget: Budget,
        prober: Prober,
        follower: Follower,
    ) -> None:
        self._store = session.store
        self._credentials = session.credentials
        self._with_markdown = bool(session.options.pages_out)
        self._frontier = frontier
        self._link_resolver = link_resolver
        self._seeds = seeds
        self._budget = budget
        self._prober = prober
        self._follower = follower
        self.variants = traps.QueryVariants(self._store.state.with_prefix(_VARIANT_COST))

    def record(self, fetch: Fetch, response: Response | None) -> None:
        """Nothing is committed in here, so all of it is stored or none."""
        target, result = fetch.target, fetch.result
        with_links = bool(target.need & Need.CRAWL) and self._budget.allows(target)
        document = fetch.document
        if document is None and response is not None and fetch.wants_body and (response.body or not result.trouble):
            document = parsing.read(fetch, response.body, with_links, self._with_markdown)
            result.served = target.need | PAGE_NEEDS
        fetch.document = document
        if document and document.features:
            self._keep_page(fetch, document, document.features, response if with_links else None)
        elif document:
            self._keep_other(target, document)
        elif target.rounds:
            self._store.documents.forget(target.id)
        if self._seeds.is_start_page(target):
            self._seeds.start_answered(result, fetch.was_read)
        elif target.need & Need.START_URL and ((result.status or 0) >= 400 or (document and document.features)):
            self._seeds.sitemap_missing()
        self._frontier.finish(fetch)
        if target.need & (Need.CRAWL | Need.SITEMAP):
            self._budget.advance()

    def _keep_page(self, fetch: Fetch, document: Document, features: PageFeatures, response: Response | None) -> None:
        """With no response, its links are not wanted."""
        target, refs = fetch.target, None
        fetch.result.served = target.need | PAGE_NEEDS
        if response is not None and not self._is_dead_end(fetch, document, features):
            if fetch.refresh and (address := address_in_refresh(fetch.refresh)):
                document.links.append((address, LinkKind.PAGE, "header", 0, ""))
            refs = self._link_page(target, document, features, response)
            fetch.was_read = True
            self._budget.pages_read += 1
            if document.markdown is not None:
                self._store.texts.save(target.id, document.markdown)
        else:
            self._credentials.scrub(document)
        self._store.documents.save(target.id, document, refs, soft404.looks_like_error_page(target.url, features))

    def _keep_other(self, target: Target, document: Document) -> None:
        if document.kind == "sitemap":
            self._seeds.sitemap_read(target, document)
            document.links = self._follower.sitemap_entries(document.links)
            refs = self._seeds.link_entries(target, document)
        else:
            refs = self._link_resolver.link(target, document, every_page, target.depth + 1)
        self._store.documents.save(target.id, document, refs)

    def _is_dead_end(self, fetch: Fetch, document: Document, features: PageFeatures) -> bool:
        """The relative links of a page that is served for every path lead ever deeper."""
        target = fetch.target
        if login.is_denial(target.url, features, self._credentials.apply_to(target.url)):
            return True
        if target.need & Need.START_URL:
            return not fetch.result.size or self._seeds.is_login_instead(target, features)
        probe = self._prober.soft_probe(target.url) if fetch.host_is_soft else None
        trouble = probe and soft404.compare(probe, target.url, target.url, features)
        if trouble and trouble.verdict == Verdict.BROKEN:
            return True
        if not target.depth or features.words is None or not self._repeats(target.url, document, features):
            return False
        fetch.result.trouble = trap("it repeats the pages above it")
        return True

    def _repeats(self, url: str, document: Document, features: PageFeatures) -> bool:
        twins_of = self._store.documents.urls_with_digest
        if any(map(_leads_deeper, document.links)):
            return sum(traps.is_nested_in(url, variant) for variant in twins_of(features.digest, _TWINS_COMPARED)) >= 2
        # Filters in the path, as in /shop/red/large.
        below = f"{urls.path_of(url).rstrip('/')}/"
        starts = (below, urls.origin_of(url) + below)
        leads_below = any(link[0].startswith(starts) and link[0] not in starts for link in document.links)
        return leads_below and len(twins_of(features.digest, traps.MAX_DUPLICATES)) == traps.MAX_DUPLICATES

    def _link_page(self, target: Target, document: Document, features: PageFeatures, response: Response) -> list[int]:
        path = urls.without_query(target.url)
        led_elsewhere = False

        def choose(candidates: dict[str, str]) -> Iterable[tuple[str, int | None]]:
            nonlocal led_elsewhere
            led_elsewhere = "?" in target.url and any(urls.without_query(url) != path for url in candidates)
            return self._follower.pages_to_read(response, target, candidates)

        refs = self._link_resolver.link(target, document, choose, target.depth + 1)
        if "?" in target.url:
            self._store.state.set(_VARIANT_COST + path, str(self.variants.note(target.url, features, led_elsewhere)))
        return refs


def _leads_deeper(link: Link) -> bool:
    href = link[0]
    return bool(link[1] & Need.VISIT) and "/" in href and href[0] not in "/#?." and ":" not in href
