"""A built site on disk, read as a static host would serve it."""

import mimetypes
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.models import REDIRECTS
from linkaudit.core.text import starts_like_html, text_of
from linkaudit.core.urls.site import bare_host
from linkaudit.local.git import work_tree_of
from linkaudit.local.gitignore import Ignores, excluded_paths, tracked_though_ignored
from linkaudit.local.redirect_rules import RedirectRules

PAGE_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx")
TEXT_SYNTAXES = {".rst": "rst", ".adoc": "asciidoc", ".asciidoc": "asciidoc"}
_OUR_CLI_PACKAGE = Path(__file__).resolve().parents[1] / "cli"
_INDEXES = ("index.html", "index.htm")
_KEPT_IN_PATHS = "/!$&'()*+,:;=@[]"


File = os.DirEntry[str]  # it knows its type without a system call


class FileResponse(NamedTuple):
    status: int
    file: File | None = None
    location: str | None = None


class Folder:
    def __init__(self, root: Path, home: str, exclude_paths: Sequence[str] = ()) -> None:
        self.root = root
        self.home = home
        self.inputs: Sequence[Path] = [root]
        self._prefix = urls.path_of(home)
        self._entries = lru_cache(maxsize=4096)(entries_in)
        self._tracked_in = cache(tracked_though_ignored)
        self._work_tree_of = cache(work_tree_of)
        self._excluded = excluded_paths(list(exclude_paths), root)

    def page_urls(self) -> Iterator[str]:
        """The public URL of every file to read."""
        return (self.url_of(file) for file in self._files_under(self.root) if is_html(file))

    def readable_files(self, top: Path, ignores: Ignores | None = None) -> list[File]:
        """As far as the first folder that can't be read."""
        files: list[File] = []
        with suppress(UsageError):
            files += self._files_under(top, ignores)
        return files

    def unread_markdown(self) -> Iterator[File]:
        """That of the inputs which are built sites."""
        for folder in filter(is_built_site, self.inputs):
            yield from (file for file in self._files_under(folder, Ignores()) if is_markdown(file.name))

    def is_excluded(self, path: Path) -> bool:
        return self._excluded.covers(path)

    def _files_under(self, top: Path, ignores: Ignores | None = None) -> Iterator[File]:
        """All of a built site is published, so .gitignore counts only elsewhere, or if `ignores` are given."""
        if ignores is None and not is_built_site(top):
            ignores = Ignores()
        not_read = [".git"] if ignores is None else data.load("markdown")["not_read"]
        pending = [(str(top), [str(top)], ignores, False)]  # with the real path of each folder on the way
        while pending:
            directory, above, ignores, is_in_ignored = pending.pop()
            with using(directory):
                entries = self._entries(directory)
            if ignores is not None and (own := entries.get(".gitignore")) and own.is_file(follow_symlinks=False):
                ignores = ignores.plus(directory, text_in(own).splitlines())
            for name in sorted(entries, key=lambda name: (name not in _INDEXES, name)):
                entry = entries[name]
                if name in not_read or not self._is_reachable(entry):
                    continue
                if self._excluded.matches(entry.path, entry.is_dir()) or not self._may_enter(entry):
                    continue
                is_ignored = is_in_ignored or (ignores is not None and ignores.matches(entry.path, entry.is_dir()))
                if is_ignored and entry.path not in self._tracked_in(self._work_tree_of(directory)):
                    continue  # git's patterns don't apply to a file that it tracks
                if entry.is_dir():
                    real = os.path.realpath(entry) if entry.is_symlink() else f"{above[-1]}{os.sep}{name}"
                    if real not in above:
                        pending.append((entry.path, [*above, real], ignores, is_ignored))
                elif entry.is_file():
                    yield entry

    def _may_enter(self, entry: File) -> bool:
        """Symlinks are followed, except those that lead to a parent."""
        return True

    def _is_reachable(self, entry: File) -> bool:
        return not entry.is_symlink() or os.path.exists(entry)  # noqa: PTH110

    def url_of(self, file: File | Path) -> str:
        directory, name = os.path.split(file)
        is_index = name in _INDEXES and (index := self._index_of(directory)) and index.name == name
        path = os.fspath(file).removeprefix(str(self.root)).replace(os.sep, "/").lstrip("/")
        return self.url_for(path.removesuffix(name) if is_index else path)

    def url_for(self, path: str) -> str:
        """For a path from the root."""
        return self.home + quote(os.fsencode(path), _KEPT_IN_PATHS)

    def display(self, file: File | Path) -> str:
        """A path as an editor would open it from here. Our own demo site goes by its folder's name."""
        path = Path(file)
        base = next((base for base in (_OUR_CLI_PACKAGE, Path.cwd()) if path.is_relative_to(base)), None)
        return str(path.relative_to(base) if base else path)

    def path_of(self, url: str) -> list[str] | None:
        """The names that lead from the root to the URL. The last is empty after a slash."""
        path = urls.path_of(url) if url.startswith(urls.WEB) and bare_host(url) == bare_host(self.home) else ""
        if not path.startswith(self._prefix):
            return None
        return [unquote(part, errors="surrogateescape") for part in path.removeprefix(self._prefix).split("/")]

    def _directory(self, names: Sequence[str]) -> str | None:
        """Each name must be listed by its directory: that keeps letter case exact on any disk, and `..` out."""
        directory = str(self.root)
        for name in filter(None, names):
            entry = self._entries(directory).get(name)
            if not (entry and self._is_reachable(entry) and entry.is_dir()):
                return None
            directory = entry.path
        return directory

    def file_for(self, url: str) -> File | None:
        """`/a/` is a/index.html, and `/a` is the file a, or a.html."""
        if (names := self.path_of(url)) is None or (directory := self._directory(names[:-1])) is None:
            return None
        name = names[-1]
        candidates = map(self._entries(directory).get, (name, f"{name}.html")) if name else [self._index_of(directory)]
        return next((entry for entry in candidates if entry and self._is_reachable(entry) and entry.is_file()), None)

    def response_to(self, url: str) -> FileResponse:
        plain = self._response_from_files(url)
        if not self.rules or not (rule := self.rules.match(url, has_file=plain.status != 404)):
            return plain
        status, destination = rule
        if status != 200:
            return FileResponse(status, location=destination if status in REDIRECTS else None)
        if not destination.startswith(urls.WEB) or bare_host(destination) != bare_host(self.home):
            return FileResponse(307, location=destination)  # the host would proxy it
        address = urls.without_fragment(destination)
        file = self.file_for(address) or self.file_for(f"{urls.without_query(address)}/")
        return FileResponse(200 if file else 404, file)

    @cached_property
    def rules(self) -> RedirectRules | None:
        file = self.file_for(f"{self.home}_redirects")
        return RedirectRules(text_in(file)) if file else None

    def _response_from_files(self, url: str) -> FileResponse:
        """Static hosts add the slash to a directory's name, so that its relative links work."""
        if file := self.file_for(url):
            return FileResponse(200, file)
        address, mark, query = url.partition("?")
        is_directory = not address.endswith("/") and self.file_for(f"{address}/")
        return FileResponse(301, location=f"{address}/{mark}{query}") if is_directory else FileResponse(404)

    def _index_of(self, directory: str) -> File | None:
        return next(filter(None, map(self._entries(directory).get, _INDEXES)), None)

    def content_type_of(self, file: File) -> str | None:
        """None where the name doesn't say, so that the content decides."""
        if file.name.lower().endswith((".html", ".shtml")):
            return "text/html"
        media_type, encoding = mimetypes.guess_type(file.name)
        return "application/octet-stream" if encoding else media_type


def entries_in(directory: str) -> dict[str, File]:
    return {entry.name: entry for entry in os.scandir(directory)} if os.path.isdir(directory) else {}  # noqa: PTH112


def text_in(file: File | Path) -> str:
    return text_of(bytes_in(file))


def bytes_in(file: File | Path) -> bytes:
    with open(file, "rb", buffering=0) as opened:  # noqa: PTH123  building a Path for each file is slow
        return opened.readall()


def is_built_site(path: Path) -> bool:
    """Its index.html is a page, and not just a script that shows the folder's Markdown."""
    index = next(filter(os.path.isfile, (path / name for name in _INDEXES)), None)
    return index is not None and not (os.access(index, os.R_OK) and data.load("markdown")["viewer"] in text_in(index))


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def is_source(name: str) -> bool:
    """Of a generator's page."""
    return name.lower().endswith((*MARKDOWN_SUFFIXES, ".rst", ".ipynb"))


def is_document(name: str) -> bool:
    return name.lower().endswith((*MARKDOWN_SUFFIXES, *TEXT_SYNTAXES, ".ipynb"))


def is_html(file: File) -> bool:
    if "." in file.name:
        return file.name.lower().endswith(PAGE_SUFFIXES)
    with Path(file).open("rb") as opened:
        return starts_like_html(opened.read(512))
