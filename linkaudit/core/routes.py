"""Where a link in a repository's file leads: on the code host, or else on the site that is built from the file."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkaudit.core import data, urls
from linkaudit.core.folder import MARKDOWN_SUFFIXES, PAGE_SUFFIXES, File, is_markdown
from linkaudit.core.models import Failure, FailureCode
from linkaudit.core.repository import Repository, folders_up, is_repository

NEEDS_BUILD = Failure(FailureCode.NEEDS_BUILD, "only the site's build can resolve it")
_OUTSIDE = Failure(FailureCode.EXTERNAL, "leads out of the repository")
_ABOVE_ROOT = Failure(FailureCode.INVALID_URL, "names a file above the repository's root")
_NOT_UTF_8 = Failure(FailureCode.UNREADABLE, "is not UTF-8 text; save the file as UTF-8")

_PARTS = re.compile(r"(?P<host>[a-zA-Z][a-zA-Z\d+.-]*:|//)?(?P<path>[^?#]*)(?P<rest>.*)", re.S)
_INDEXES = ("index", "_index", "README", "readme")
_SOURCE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst", ".ipynb")


class Route(NamedTuple):
    href: str  # to resolve in place of the link's own; with a refusal, the target as reports give it
    refusal: Failure | None = None


class Router:
    """For the links of one file. Paths here start at the root, and have no slash before them."""

    def __init__(self, repository: Repository, file: File, hrefs: list[str]) -> None:
        rules, path = data.load("markdown"), Path(file)
        self._repository = repository
        self._file = path
        self._folder = self._path(path.parent)
        self._is_markdown = is_markdown(file.name)
        self._generator = repository.generator_of(path.parent)
        self._top = repository.top_of(path.parent)
        self._template, self._host_pages = re.compile(rules["template"]), re.compile(rules["host_pages"])
        self._static = ["", *rules["static_folders"]]
        self._is_template = not self._is_markdown and any(map(self._template.search, hrefs))

    def _path(self, folder: Path) -> str:
        return "/".join(folder.parts[len(self._repository.root.parts) :])

    def route(self, href: str) -> Route | None:
        """None if the link resolves as it is written."""
        parts = _PARTS.match(href := href.strip())
        assert parts
        host, written, rest = parts.groups()
        if "\ufffd" in href:
            return Route(href, _NOT_UTF_8)
        if (self._generator or self._is_template) and self._template.search(href.removeprefix("#")):
            return Route(href, NEEDS_BUILD)
        if host or not written:
            return None
        name = unquote(written, errors="surrogateescape")
        is_rooted, slash = name.startswith("/"), "/" * name.endswith("/")
        path = _joined(self._path(self._top) if is_rooted else self._folder, name)
        entry = None if _is_outside(path) else self._repository.entry(path)
        if (self._generator and not (entry and entry.is_file())) or (is_rooted and not self._is_markdown):
            if found := next(filter(self._is_file, self._on_the_site(name)), None):
                return None if found == path else Route(self._repository.url_for(found) + rest)
            if not entry and self._may_be_built(name):
                return Route(f"/{path}{slash * bool(path)}", NEEDS_BUILD)
        if _is_outside(path):
            if self._repository.has_address and not self._is_markdown:
                return None
            return Route(f"/{path}", _ABOVE_ROOT if self._is_surely_dead(path) else _OUTSIDE)
        if self._is_markdown and (is_rooted or "\\" in name):  # a code host doesn't take a backslash for a slash
            return Route(self._repository.url_for(path + slash * bool(path)) + rest)
        return None

    def _is_file(self, path: str) -> bool:
        entry = self._repository.entry(path)
        return entry is not None and (entry.is_symlink() or entry.is_file())

    def _on_the_site(self, name: str) -> Iterator[str]:
        """The files that may be published at the address. Any folder above this file may be the site's root."""
        if name.startswith("/"):
            above = map(self._path, folders_up(self._file.parent, self._repository.root))
            bases = [posixpath.join(folder, static) for folder in reversed(list(above)) for static in self._static]
            if self._generator:
                sources = (one for one in self._generator.sources if one.is_relative_to(self._repository.root))
                bases = [*map(self._path, sources), *bases]
        else:  # a.md may be published as a/, which is one folder deeper
            bases = [self._folder, *([] if is_markdown(name) else [posixpath.join(self._folder, self._file.stem)])]
        for base in bases:
            path = _joined(base, name)
            page = path.removesuffix(".html")
            yield path
            if self._generator:
                yield from (page + suffix for suffix in (".md", ".mdx"))
                folder = posixpath.dirname(page) if posixpath.basename(page) == "index" else page
                yield from (posixpath.join(folder, f"{index}.md") for index in _INDEXES)
            yield from (f"{page}.html", posixpath.join(path, "index.html"))

    def _may_be_built(self, name: str) -> bool:
        """A build makes pages and copies files to the site's root, but a link to a source file needs that file."""
        if self._generator is None:
            return self._is_template
        if self._generator.adds_files or not self._is_markdown:
            return True
        if name.lower().endswith(_SOURCE_SUFFIXES):
            return False
        return name.startswith("/") or not urls.names_a_file(f"https://host/{name}") or name.endswith(PAGE_SUFFIXES)

    def _is_surely_dead(self, path: str) -> bool:
        """`../../issues` is a page of the code host, and `../next/a.md` a file on another branch."""
        names_a_file = is_markdown(path) or urls.names_a_file(f"https://host/{path}")
        is_on_a_branch = path.count("../") == 1 and path.count("/") > 1 and self._is_file(path.split("/", 2)[2])
        is_elsewhere = is_on_a_branch or self._host_pages.search(path)
        return names_a_file and not is_elsewhere and is_repository(self._repository.root)


def _joined(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")) or ".")
    return "" if path == "." else path


def _is_outside(path: str) -> bool:
    return path == ".." or path.startswith("../")
