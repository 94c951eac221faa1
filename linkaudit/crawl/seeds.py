"""Where the crawl begins, and how the start URL's redirects decide what the site is."""

from __future__ import annotations

from linkaudit.checks import login
from linkaudit.core import urls
from linkaudit.core.models import Document, FetchResult, Link, LinkKind, Need, PageFeatures, Target
from linkaudit.crawl.filters import UrlFilter
from linkaudit.crawl.frontier import Frontier
from linkaudit.crawl.link_resolver import LinkResolver, every_page
from linkaudit.crawl.session import AuditContext


class Seeds:
    def __init__(
        self, session: AuditContext, frontier: Frontier, link_resolver: LinkResolver, url_filter: UrlFilter
    ) -> None:
        self._session = session
        self._start = session.start
        self._site = session.site
        self._store = session.store
        self._frontier = frontier
        self._link_resolver = link_resolver
        self._filter = url_filter
        self._sitemap = session.start.sitemap

    def plant(self) -> None:
        self.plant_folder()
        self._plant_typed(with_sitemap=self._start.url is None)
        if self._start.url is None:
            self._plant_lists()

    def plant_folder(self) -> None:
        folder = self._session.folder
        for url in folder.page_urls() if folder else ():
            need = LinkKind.PAGE | (Need.CRAWL if self._filter.may_read(url) else 0)
            self._frontier.want(self._frontier.look_up(url), need, 0)

    def _plant_lists(self) -> None:
        for name, links in self._session.lists.items():
            source = Target(self._store.targets.source_id(name), name, Need.STATUS)
            document = Document("list", links, base=f"{urls.origin_of(self._site.home)}/")
            self._store.documents.save(source.id, document, self.link_entries(source, document))

    def link_entries(self, source: Target, document: Document) -> list[int]:
        """The entries of a sitemap or a list are all seeds."""
        refs = self._link_resolver.link(source, document, every_page, 0)
        if self._frontier.holds_pages:
            self._store.targets.make_seeds(refs)
        return refs

    def _plant_typed(self, with_sitemap: bool) -> None:
        """They stand in a document of their own, whose URL is empty, and so become rows like any link."""
        links: list[Link] = []
        refs = []
        sitemap = self._sitemap if with_sitemap else None
        for url, kind, need in ((self._start.url, LinkKind.PAGE, Need.CRAWL), (sitemap, LinkKind.SITEMAP, 0)):
            if url:
                known = self._frontier.look_up(url)
                self._frontier.want(known, kind | need | Need.START_URL, 0)
                links.append((url, kind, "", 0, ""))
                refs.append(known.id)
        self._store.documents.save(self._store.targets.source_id(""), Document("start", links), refs)

    def is_start_page(self, target: Target) -> bool:
        return target.need & (Need.START_URL | Need.CRAWL) == Need.START_URL | Need.CRAWL

    def is_login_instead(self, target: Target, features: PageFeatures | None) -> bool:
        typed = self._start.url
        return (
            typed is not None
            and self.is_start_page(target)
            and login.leads_to_login(typed, target.url, features, is_permanent=False)
        )

    def start_answered(self, result: FetchResult, was_read: bool) -> None:
        """Sitemaps and lists wait for this: until now, we can't tell which of their entries are on the site."""
        if result.location and result.location.startswith(urls.WEB):
            self._move_site(self._site.local(urls.split_userinfo(urls.without_fragment(result.location))[0]))
        elif was_read:
            self._plant_typed(with_sitemap=True)
            self._plant_lists()

    def sitemap_read(self, target: Target, document: Document) -> None:
        if not target.need & Need.START_URL:
            return
        if urls.path_of(target.url) == "/robots.txt" and not document.links:
            document.links.append(("/sitemap.xml", LinkKind.SITEMAP, "sitemap", 0, ""))
        # A sitemap that redirected may have moved with its site, or only to a CDN. Its entries tell which.
        if self._start.home == self._start.sitemap and target.url not in self._site:
            entries = (urls.resolve(link[0], target.url) for link in document.links)
            if not any(url and url in self._site for url in entries):
                self._move_site(target.url)

    def sitemap_missing(self) -> None:
        """With no robots.txt to name one, the sitemap is sought at its usual address."""
        if self._sitemap and urls.path_of(self._sitemap) == "/robots.txt":
            self._sitemap = f"{urls.origin_of(self._sitemap)}/sitemap.xml"
            self._plant_typed(with_sitemap=True)

    def _move_site(self, home: str) -> None:
        self._site.move_to(home)
        for known in self._frontier.known.values():
            known.may_read = self._filter.may_read(known.url)
