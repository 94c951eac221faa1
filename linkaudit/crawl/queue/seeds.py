"""Where the crawl begins: the start URL and its redirects, sitemaps, lists, and the pages of an earlier audit."""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import replace

from linkaudit.auditing.one_url import ids_to_recheck
from linkaudit.auditing.opening import changed_on_disk
from linkaudit.checks.context import Mode
from linkaudit.core import urls
from linkaudit.core.flags import LinkKind, Markup, Need
from linkaudit.core.models import Document, FetchResult, Link, Target
from linkaudit.core.packed_links import PackedLinks, in_parts
from linkaudit.crawl.hosts import retries
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.queue.link_resolver import every_page
from linkaudit.results.policy.novelty import FEW_PAGES
from linkaudit.results.rows import rechecked_verdicts
from linkaudit.results.unlinked import dead_link_sources
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

_READ = Markup.VISIT | Need.CRAWL | Markup.LISTED  # sampling and noindex don't apply to a listed page
_PAGE = Markup.VISIT | Need.CHECK_SOFT_404  # an earlier page that may not be read has only the second
_LIMITS_LOGIN = Markup.ACTION_SIGNS | Need.AFTER_ANONYMOUS | Need.AFTER_LOGIN
_PAUSE_SECONDS = 0.02


class Seeds(CrawlPart):
    def _set_up(self) -> None:
        self._start = self.context.start
        self._sitemap = self._start.sitemap
        self._exported_urls: list[str] = []  # the pages that have a file in pages_out

    def start(self, exported_urls: list[str]) -> None:
        context, frontier = self.context, self.crawl.frontier
        self._exported_urls = exported_urls
        if context.mode == Mode.RESUME and self.targets.last_id:
            frontier.resume()
            self.crawl.sampler.resume()
            frontier.refetch(retries.to_resume(context) | changed_on_disk(context))
            self._add_folder()
            self.store.state.delete(LOGIN_EXPIRED_SINCE)
        elif context.mode == Mode.RECHECK and (previous := self.store.previous()):
            frontier.refetch(retries.to_recheck(context, previous, rechecked_verdicts(self.options)))
            self._add_folder()
        else:
            self._add_folder()
            self._add_start_urls(with_sitemap=self._start.url is None)
            if self._start.url is None:
                self._add_lists()
        if self.options.pages_out:
            frontier.refetch(self.store.texts.pages_without())

    def _add_folder(self) -> None:
        for url in self.context.folder.page_urls() if self.context.folder else ():
            need = LinkKind.PAGE | Need.FROM_CONTENT | (Need.CRAWL if self.crawl.filter.may_read(url) else 0)
            self.crawl.frontier.require(self.crawl.frontier.look_up(url), need, 0)

    def _add_lists(self) -> None:
        for name, links in self.context.url_lists.items():
            source = Target(self.targets.source_id(name), name, Need.STATUS)
            document = Document("list", links, base=f"{urls.origin_of(self.site.home)}/")
            refs = [ref for part in self._add_entries(source, document, links) for ref in part]
            self.store.documents.save(source.id, document, refs)

    def _add_entries(self, source: Target, document: Document, entries: Iterable[Link]) -> Iterator[list[int]]:
        """The entries of a sitemap or a list are all seeds, and become its links. Yields the refs of each part."""
        frames: list[PackedLinks] = []
        for links in in_parts(entries):
            if frames:  # the entries differ, so remembering them would only take memory
                self.crawl.links.clear_caches()
            refs = self.crawl.links.resolve(source, part := replace(document, links=links), every_page, 0)
            frames.append(PackedLinks.of(part.links))  # without their tokens
            if self.crawl.frontier.holds_pages:
                self.targets.make_seeds(refs)
            yield refs
        document.links = PackedLinks(b"".join(one.data for one in frames), sum(map(len, frames)))

    def _add_start_urls(self, with_sitemap: bool) -> None:
        """They are the links of a document whose URL is empty, and so become rows like any link."""
        links, refs = [], []
        sitemap = self._sitemap if with_sitemap else None
        for url, kind, need in ((self._start.url, LinkKind.PAGE, Need.CRAWL), (sitemap, LinkKind.SITEMAP, 0)):
            if url:
                known = self.crawl.frontier.look_up(url)
                self.crawl.frontier.require(known, kind | need | Need.START_URL, 0)
                links.append(Link(url, kind, ""))
                refs.append(known.id)
        self.store.documents.save(self.targets.source_id(""), Document("start", links), refs)

    def on_result(self, target: Target, result: FetchResult, was_read: bool) -> None:
        """For the start URL or the sitemap, or a hop of their redirects."""
        if not target.need & Need.CRAWL:
            is_missing = (result.status or 0) >= 400 or result.features
            if is_missing and self._sitemap and urls.path_of(self._sitemap) == "/robots.txt":
                self._sitemap = f"{urls.origin_of(self._sitemap)}/sitemap.xml"
                self._add_start_urls(with_sitemap=True)
        elif result.location and result.location.startswith(urls.WEB):
            self._move_site(self.site.local(urls.split_userinfo(urls.without_fragment(result.location))[0]))
        elif was_read:  # only now is it known which entries of sitemaps and lists are on the site
            self._add_start_urls(with_sitemap=True)
            self._add_lists()

    async def add_sitemap(self, target: Target, document: Document) -> None:
        """Before its result is recorded. A large one takes seconds, in which other requests must not time out."""
        if target.need & Need.START_URL:
            self._on_start_sitemap(target, document)
        refs = []
        for part in self._add_entries(target, document, self.crawl.rules.sitemap_entries(document.links)):
            refs += part
            await asyncio.sleep(_PAUSE_SECONDS * (len(refs) < len(document.links)))
        self.store.documents.save(target.id, document, refs)

    def _on_start_sitemap(self, target: Target, document: Document) -> None:
        if urls.path_of(target.url) == "/robots.txt" and not document.links:
            document.links = [Link("/sitemap.xml", LinkKind.SITEMAP, "sitemap")]
        # A sitemap that redirected may have moved with its site, or only to a CDN. Its entries tell which.
        if self._start.home == self._start.sitemap and target.url not in self.site:
            entries = (urls.resolve(link.href, target.url) for link in document.links)
            if not any(url and url in self.site for url in entries):
                self._move_site(target.url)

    def _move_site(self, home: str) -> None:
        self.site.move_to(home)
        for known in self.crawl.frontier.known.values():
            known.may_read = self.crawl.filter.may_read(known.url)

    def request_earlier_pages(self) -> None:
        """Until it is gone, a page keeps its file in pages_out, and its dead links unless it is read without them."""
        frontier = self.crawl.frontier
        if self.options.recheck_url and self.context.mode == Mode.RECHECK:
            frontier.refetch(ids_to_recheck(self.context))
            return
        previous = self.store.previous()
        with_dead_links: set[str] = set()
        for target, pages in dead_link_sources(previous).items() if previous else ():
            # Or one dead link in a footer would keep every page that was ever within the limits.
            is_still_seen = len(pages) >= FEW_PAGES and frontier.look_up(urls.without_fragment(target)).id
            if not (frontier.holds_pages and is_still_seen):
                with_dead_links |= pages
        for page in sorted(with_dead_links.union(self._exported_urls)):
            url = self.site.from_display(page)
            old = previous.targets.find(url) if previous else None
            if url not in self.site or (old and not old.need & _PAGE):
                continue  # a stylesheet that no page loads has no effect
            known = frontier.look_up(url)
            if known.id and self.store.documents.has_links(known.id):
                continue
            is_read = page in with_dead_links and known.may_read and not self.crawl.has_own_rules
            if is_read or not known.id:
                # The link that showed that it may change something is gone, so its signs come from the last audit.
                signs = old.need & _LIMITS_LOGIN if old and not known.id else 0
                frontier.require(known, Need.CHECK_SOFT_404 | signs | _READ * is_read, old.depth if old else 0)
