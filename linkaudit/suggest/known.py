"""The pages that a suggestion may name, with their anchors and their source files."""

import re
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.text import text_of
from linkaudit.local.commits import content_of, is_page
from linkaudit.local.folder import File, is_markdown
from linkaudit.local.generators import Generator
from linkaudit.local.repository import Repository
from linkaudit.local.route_table import route_table
from linkaudit.parsers.html.page import read_page
from linkaudit.parsers.markdown.gfm import read_markdown
from linkaudit.suggest.anchors import Anchors
from linkaudit.suggest.repository import GitHistory
from linkaudit.suggest.sections import sections_in


class KnownPages:
    def __init__(self, context: AuditContext, error_pages: set[int]) -> None:
        self._store, self._site, self._folder = context.store, context.site, context.folder
        self._error_pages = error_pages
        self.root = context.source.resolve() if context.source else context.folder and context.folder.root
        self._is_built = context.source is not None
        self.anchors = lru_cache(maxsize=512)(self._anchors)

    @cached_property
    def urls(self) -> dict[str, str]:
        """By path and query. In a folder, every file counts: the only link to one may be the dead link."""
        if self._folder:
            found = [*map(self._folder.url_of, self._folder.readable_files(self._folder.root))]
            found += {urls.folder_of(url) for url in found if isinstance(self._folder, Repository)}
        else:
            found = [url for id_, url in self._store.targets.working() if id_ not in self._error_pages]
        return {urls.path_and_query(url): url for url in sorted(found) if url in self._site}

    @cached_property
    def git(self) -> GitHistory:
        assert self.root
        return GitHistory(self.root)

    def route_of(self, url: str) -> str:
        """Its path from the site's root."""
        root = urls.path_of(self._site.home) if self._site.is_folder else "/"
        return unquote(urls.path_of(url).removeprefix(root), errors="surrogateescape")

    def path_of(self, url: str) -> str | None:
        """The source file of a page."""
        if self._is_built:
            return self.git.source_of(self.route_of(url)) if url in self._site else None
        file = self.file_of(url)
        return Path(file).relative_to(self.root).as_posix() if file and self.root else None

    def url_of(self, path: str | None) -> str | None:
        """The page that is made from a source file."""
        if path and self._is_built:
            return self._built.get(path)
        return self._folder.url_for(path) if path and self._folder else None

    @cached_property
    def _built(self) -> dict[str | None, str]:
        return {self.path_of(url): url for url in sorted(self.urls.values(), key=len, reverse=True)}

    def file_of(self, url: str) -> File | None:
        return self._folder.response_to(url).file if self._folder and url in self._site else None

    def _anchors(self, url: str) -> Anchors | None:
        target = self._store.targets.find(url)
        anchors = self._store.documents.anchors(target.id) if target else None
        if not ((file := self.file_of(url)) and is_page(file.name)):
            return None if anchors is None else Anchors(anchors)
        content, generator = content_of(Path(file)), self._generator_of(url)
        if anchors is None and is_markdown(file.name):  # it is no input, and has no working link
            anchors = set(read_markdown(text_of(content), generator, file.name.endswith(".mdx")).anchors or ())
        elif anchors is None:
            anchors = set(read_page(content, url).anchors or ())
        style = generator.slugs[:2][-1] if generator else "github"
        return Anchors(anchors, sections_in(text_of(content)), style)

    def in_sources(self, page_url: str, href: str) -> list[str]:
        """The URLs that a route from the site's root would have in each of the generator's folders."""
        if not (self._folder and re.match(r"/\w", href) and (generator := self._generator_of(page_url))):
            return []
        folders = (one for one in generator.sources if one.is_relative_to(self._folder.root))
        return [self._folder.url_of(folder).rstrip("/") + href for folder in folders]

    def _generator_of(self, url: str) -> Generator | None:
        file = self.file_of(url)
        return self._folder.generator_of(Path(file).parent) if file and isinstance(self._folder, Repository) else None

    def deleted_file(self, page_url: str, href: str) -> str | None:
        """The path from the root of the file that used to make a route, perhaps by its `slug`."""
        folder, page, generator = self._folder, self.file_of(page_url), self._generator_of(page_url)
        if not (isinstance(folder, Repository) and page and generator):
            return None
        table = route_table(folder.with_excluded, generator)
        files = filter(None, map(table.deleted.get, table.routes_named(unquote(href), Path(page))))
        return next((folder.url_of(file).removeprefix(folder.home[:-1]) for file in files), None)
