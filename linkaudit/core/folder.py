"""A built site on disk, read as a static host would serve it."""

from __future__ import annotations

import mimetypes
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from linkaudit.core import urls
from linkaudit.core.site import bare_host
from linkaudit.parsers.html import starts_like_html

_PAGE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")
_INDEXES = ("index.html", "index.htm")
_KEPT_IN_PATHS = "/!$&'()*+,:;=@[]"


class Folder:
    def __init__(self, root: Path, home: str) -> None:
        self.root = root
        self._home = home
        self._prefix = urls.path_of(home)
        self._names = lru_cache(maxsize=4096)(_names_in)

    def page_urls(self) -> Iterator[str]:
        """The public URL of every HTML file. Symlinks are followed, but not round in a circle."""
        pending = [(self.root, frozenset({self.root}))]
        while pending:
            directory, above = pending.pop()
            for name in sorted(self._names(directory), key=lambda name: (name not in _INDEXES, name)):
                path = directory / name
                if path.is_dir():
                    if (real := path.resolve()) not in above and name != ".git":
                        pending.append((path, above | {real}))
                elif path.is_file() and _is_page(path):
                    relative = path.relative_to(self.root).as_posix()
                    public = relative.removesuffix(name) if path == self._index_of(directory) else relative
                    yield self._home + quote(os.fsencode(public), _KEPT_IN_PATHS)

    def file_for(self, url: str) -> Path | None:
        """`/a/` is a/index.html, and `/a` is the file a, or a.html."""
        if not url.startswith(urls.WEB) or bare_host(url) != bare_host(self._home):
            return None
        relative = urls.path_of(url)[len(self._prefix) :]
        if not urls.path_of(url).endswith("/"):
            candidates = (self._find(relative), self._find(f"{relative}.html")) if relative else ()
            return next((path for path in candidates if path and path.is_file()), None)
        directory = self._find(relative)
        return self._index_of(directory) if directory else None

    def redirect_for(self, url: str) -> str | None:
        """Static hosts add the slash to a directory's name, so that its relative links work."""
        address, mark, query = url.partition("?")
        return f"{address}/{mark}{query}" if not address.endswith("/") and self.file_for(f"{address}/") else None

    def _index_of(self, directory: Path) -> Path | None:
        return next((directory / name for name in _INDEXES if name in self._names(directory)), None)

    def _find(self, relative: str) -> Path | None:
        """Each name must be listed by its directory: that keeps letter case exact on any disk, and `..` out."""
        path = self.root
        for segment in filter(None, relative.split("/")):
            name = unquote(segment, errors="surrogateescape")
            if name not in self._names(path):
                return None
            path /= name
        return path


def _names_in(directory: Path) -> frozenset[str]:
    return frozenset(entry.name for entry in directory.iterdir()) if directory.is_dir() else frozenset()


def _is_page(path: Path) -> bool:
    if path.suffix or path.name.startswith("."):
        return path.suffix.lower() in _PAGE_SUFFIXES
    with path.open("rb") as file:
        return starts_like_html(file.read(512))


def content_type_of(path: Path) -> str | None:
    """None where the name doesn't say, so that the content decides."""
    if path.suffix.lower() == ".shtml":
        return "text/html"
    media_type, encoding = mimetypes.guess_type(path.name)
    return "application/octet-stream" if encoding else media_type
