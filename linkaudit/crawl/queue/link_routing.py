"""Links whose target depends on more than the URL that they resolve to."""

from dataclasses import replace

from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import Document, Failure, FailureCode, Link, Target
from linkaudit.core.packed_links import hrefs_and_kinds
from linkaudit.crawl.queue.link_resolver import Chooser, LinkResolver
from linkaudit.crawl.scope.filters import EXCLUDED
from linkaudit.local.folder import TEXT_SYNTAXES
from linkaudit.local.repository import Repository
from linkaudit.local.routes import Route, Router
from linkaudit.local.text_routes import TextRouter
from linkaudit.options.ignore_table import matches_any

_MARKED = Failure(FailureCode.EXCLUDED, "is marked in its file as not to be checked")


class RoutingResolver(LinkResolver):
    """Handles a repository's links, those that are marked, and `exclude` patterns that have a fragment."""

    def _set_up(self) -> None:
        super()._set_up()
        self._repository = self.context.folder if isinstance(self.context.folder, Repository) else None
        self._excluded = [pattern for pattern in self.options.exclude if "#" in pattern.pattern]

    def resolve(self, source: Target, document: Document, choose: Chooser, depth: int, flags: int = 0) -> list[int]:
        if base := self.context.merge_base:
            here, deleted = base.not_ok.get(source.url, {}), base.not_ok.get("", {})
            added = {link.href for link in document.links if link.href not in here and link.href not in deleted}
            marked = [link._replace(kind=link.kind | Markup.ADDED * (link.href in added)) for link in document.links]
            document = replace(document, links=marked)
        has_marks = self.site.is_folder and any(kind & Markup.IGNORED for kind in hrefs_and_kinds(document.links)[1])
        if not (self._repository or self._excluded or has_marks):
            return super().resolve(source, document, choose, depth, flags)
        self.crawl.redactor.document(document, source.url)
        file = self._repository and not document.base and self._repository.file_for(source.url)
        make_router = TextRouter if file and file.name.endswith(tuple(TEXT_SYNTAXES)) else Router
        router = self._repository and file and make_router(self._repository, file, document.anchors or ())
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
            refused.append(self._refuse(route) if route.refusal else None)
            if not route.refusal:
                links.append(link if route.href == link.href else link._replace(href=route.href))
        refs = iter(self._resolve(source, replace(document, links=links), choose, depth, flags))
        return [ref or next(refs) for ref in refused]

    def _refuse(self, route: Route) -> int:
        """Its target has a fragment or no host, so other links to the same URL are still checked."""
        known = self.crawl.frontier.look_up(route.href)
        self.crawl.frontier.require(known, Markup.LINKED, 0, refusal=route.refusal)
        return known.id
