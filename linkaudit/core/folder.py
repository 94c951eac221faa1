"""A built site on disk, read as a static host would serve it."""

import mimetypes
import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from w3lib.encoding import html_to_unicode

from linkaudit.core import urls
from linkaudit.core.models import REDIRECTS
from linkaudit.core.redirect_rules import RedirectRules
from linkaudit.core.site import bare_host
from linkaudit.core.text import starts_like_html

_PAGE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")
_OUR_CLI_PACKAGE = Path(__file__).resolve().parents[1] / "cli"
_INDEXES = ("index.html", "index.htm")
_KEPT_IN_PATHS = "/!$&'()*+,:;=@[]"


File = os.DirEntry[str]  # it knows its type without a system call


class Answer(NamedTuple):
    status: int
    file: File | None = None
    location: str | None = None


class Folder:
    def __init__(self, root: Path, home: str) -> None:
        self.root = root
        self._home = home
        self._prefix = urls.path_of(home)
        self._entries = lru_cache(maxsize=4096)(_entries_in)

    def page_urls(self) -> Iterator[str]:
        """The public URL of every HTML file. Symlinks are followed, except those that lead to a parent."""
        pending = [(str(self.root), self._home, frozenset({self.root}))]
        while pending:
            directory, url, above = pending.pop()
            entries, index = self._entries(directory), self._index_of(directory)
            for name in sorted(entries, key=lambda name: (name not in _INDEXES, name)):
                entry, own_url = entries[name], url + quote(os.fsencode(name), _KEPT_IN_PATHS)
                if entry.is_dir():
                    if (real := Path(entry).resolve()) not in above and name != ".git":
                        pending.append((entry.path, f"{own_url}/", above | {real}))
                elif entry.is_file() and _is_page(entry):
                    yield url if entry is index else own_url

    def display(self, file: File | Path) -> str:
        """A path as an editor would open it from here. Our own demo site goes by its folder's name."""
        path = Path(file)
        base = next((base for base in (_OUR_CLI_PACKAGE, Path.cwd()) if path.is_relative_to(base)), None)
        return str(path.relative_to(base) if base else path)

    def file_for(self, url: str) -> File | None:
        """`/a/` is a/index.html, and `/a` is the file a, or a.html.

        Each name must be listed by its directory: that keeps letter case exact on any disk, and `..` out.
        """
        path = urls.path_of(url) if url.startswith(urls.WEB) and bare_host(url) == bare_host(self._home) else ""
        if len(path) < len(self._prefix):
            return None
        *parents, name = (unquote(part, errors="surrogateescape") for part in path[len(self._prefix) :].split("/"))
        directory = str(self.root)
        for parent in filter(None, parents):
            if (entry := self._entries(directory).get(parent)) is None:
                return None
            directory = entry.path
        candidates = map(self._entries(directory).get, (name, f"{name}.html")) if name else [self._index_of(directory)]
        return next((entry for entry in candidates if entry and entry.is_file()), None)

    def answer(self, url: str) -> Answer:
        plain = self._answer_from_files(url)
        if not self.rules or not (rule := self.rules.match(url, has_file=plain.status != 404)):
            return plain
        status, destination = rule
        if status != 200:
            return Answer(status, location=destination if status in REDIRECTS else None)
        if not destination.startswith(urls.WEB) or bare_host(destination) != bare_host(self._home):
            return Answer(307, location=destination)  # the host would proxy it
        address = urls.without_fragment(destination)
        file = self.file_for(address) or self.file_for(f"{urls.without_query(address)}/")
        return Answer(200 if file else 404, file)

    @cached_property
    def rules(self) -> RedirectRules | None:
        file = self._entries(str(self.root)).get("_redirects")
        return RedirectRules(text_in(file)) if file and file.is_file() else None

    def _answer_from_files(self, url: str) -> Answer:
        """Static hosts add the slash to a directory's name, so that its relative links work."""
        if file := self.file_for(url):
            return Answer(200, file)
        address, mark, query = url.partition("?")
        is_directory = not address.endswith("/") and self.file_for(f"{address}/")
        return Answer(301, location=f"{address}/{mark}{query}") if is_directory else Answer(404)

    def _index_of(self, directory: str) -> File | None:
        return next(filter(None, map(self._entries(directory).get, _INDEXES)), None)


def _entries_in(directory: str) -> dict[str, File]:
    return {entry.name: entry for entry in os.scandir(directory)} if Path(directory).is_dir() else {}


def text_in(file: File | Path) -> str:
    """UTF-8, or what a byte order mark says."""
    return html_to_unicode("text/plain; charset=utf-8", Path(file).read_bytes())[1]


def _is_page(file: File) -> bool:
    if "." in file.name:
        return file.name.lower().endswith(_PAGE_SUFFIXES)
    with Path(file).open("rb") as opened:
        return starts_like_html(opened.read(512))


def content_type_of(file: File) -> str | None:
    """None where the name doesn't say, so that the content decides."""
    if file.name.lower().endswith((".html", ".shtml")):
        return "text/html"
    media_type, encoding = mimetypes.guess_type(file.name)
    return "application/octet-stream" if encoding else media_type
