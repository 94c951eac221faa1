"""Where a link in a repository's file leads: on the code host, or else on the site that is built from the file."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.models import Failure, FailureCode
from linkaudit.local.folder import MARKDOWN_SUFFIXES, File, is_markdown, text_in
from linkaudit.local.includes import includes_in
from linkaudit.local.repository import Repository, folders_up, is_repository

NEEDS_BUILD = Failure(FailureCode.NEEDS_BUILD, "only the site's build can resolve it")
_OUTSIDE = Failure(FailureCode.EXTERNAL, "leads out of the repository")
_ABOVE_ROOT = Failure(FailureCode.INVALID_URL, "names a file above the repository's root")
_LACKS_ENDING = Failure(FailureCode.INVALID_URL, "lacks the file's ending, .html, which a code host doesn't add")
NOT_UTF_8 = Failure(FailureCode.UNREADABLE, "is not UTF-8 text; save the file as UTF-8")

_PARTS = re.compile(r"(?P<host>[a-zA-Z][a-zA-Z\d+.-]*:|//)?(?P<path>[^?#]*)(?P<rest>.*)", re.S)
_LANGUAGE_FOLDER = re.compile(r"(?<![^/])(?!en/)[a-z]{2}(?:[-_][A-Za-z]{2,4})?/")
_INDEXES = ("index", "_index", "README", "readme")
_SOURCE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst", ".ipynb")


class Route(NamedTuple):
    href: str  # to resolve in place of the link's own; with a refusal, the target as reports give it
    refusal: Failure | None = None


class Router:
    """For the links of one file. Paths here start at the root, and have no slash before them."""

    def __init__(self, repository: Repository, file: File, anchors: Iterable[str]) -> None:
        self._rules = rules = data.load("markdown")
        self._repository = repository
        self._file = path = Path(file)
        self._anchors = set(anchors)
        self._folder = self._path(path.parent)
        self._top = self._path(repository.top_of(path.parent))
        self._is_markdown = is_markdown(file.name)
        self._generator = repository.generator_of(path.parent)
        self._template = re.compile(rules["template"]) if self._generator or not self._is_markdown else None

    def _path(self, folder: Path) -> str:
        return "/".join(folder.parts[len(self._repository.root.parts) :])

    def route(self, href: str) -> Route | None:
        """None if the link resolves as it is written."""
        parts = _PARTS.match(href := href.strip())
        assert parts
        host, written, rest = parts.groups()
        if "\ufffd" in href and self._is_markdown:
            return self._refused(href, NOT_UTF_8)
        if (self._template and self._template.search(href)) or self._is_label(href):
            return self._refused(href, NEEDS_BUILD)
        if host or not written:
            return None
        name = unquote(written, errors="surrogateescape")
        is_rooted, slash = name.startswith("/"), "/" * name.endswith("/")
        path = _joined(self._top if is_rooted else self._folder, name)
        entry = self._repository.entry(path)
        if (self._generator and not self._is_file(path)) or not (entry or self._is_markdown):
            if found := next(filter(self._is_file, self._on_the_site(name)), None):
                return Route(self._repository.url_for(found) + rest)
            if not entry and self._may_be_built(name, path):
                return Route(f"/{path}{slash * bool(path)}", NEEDS_BUILD)
        if not entry and self._is_markdown and not is_rooted and (included := self._from_including_page(name)):
            return Route(self._repository.url_for(included) + rest)
        if not entry and self._is_markdown and not self._generator and self._is_file(f"{path}.html"):
            return Route(f"/{path}", _LACKS_ENDING)  # the folder would respond with that file, as a static host does
        if not self._is_markdown and self._repository.has_address:
            return None
        if path.partition("/")[0] == "..":
            return Route(f"/{path}", _ABOVE_ROOT if self._is_surely_dead(path) else _OUTSIDE)
        if is_rooted or (self._is_markdown and "\\" in name):  # a code host doesn't take a backslash for a slash
            return Route(self._repository.url_for(path + slash * bool(path)) + rest)
        return None

    def _refused(self, href: str, refusal: Failure) -> Route:
        """Reported as written, as it names no URL yet."""
        page = f"/{self._path(self._file)}" if href.startswith("#") else f"/{self._folder}/".replace("//", "/")
        return Route(href if href.startswith(("/", *urls.WEB)) else page + href, refusal)

    def _is_label(self, href: str) -> bool:
        has_labels = self._generator is not None and self._generator.has_labels
        return has_labels and href.startswith("#") and href != "#" and unquote(href[1:]) not in self._anchors

    def _is_file(self, path: str) -> bool:
        entry = self._repository.entry(path)
        return entry is not None and (entry.is_symlink() or entry.is_file())

    @cached_property
    def _site_roots(self) -> list[str]:
        """Any folder above this file may be the one that is published."""
        root = self._repository.root
        sources = [one for one in self._generator.sources if one.is_relative_to(root)] if self._generator else []
        folders = list(map(self._path, (*sources, *folders_up(self._file.parent, root))))
        static = (posixpath.join(folder, name) for folder in folders for name in self._rules["static_folders"])
        return [*dict.fromkeys(folders), *filter(self._repository.entry, static)]

    def _on_the_site(self, name: str) -> Iterator[str]:
        """The files that may be published at the address."""
        bases = self._site_roots if name.startswith("/") else [self._folder]
        if self._generator and not (name.startswith("/") or is_markdown(name) or self._file.stem in _INDEXES):
            bases.append(posixpath.join(self._folder, self._file.stem))  # a.md may be a/, which is one folder deeper
            if name.endswith("/") and self._is_file(f"{_joined(self._folder, name)}.md"):
                del bases[0]  # where b.md is b/, a.md is a/ too
        for path in (_joined(base, name) for base in bases):
            yield path
            if self._generator:
                yield from _sources_of(path)
            if name.startswith("/"):
                yield from (f"{path}.html", posixpath.join(path, "index.html"))

    def _from_including_page(self, name: str) -> str | None:
        """Most generators paste an included file in as it is, so its relative links start at that page."""
        pages = sorted(includes_in(self._repository.with_excluded).pages_with(self._file))
        return next(filter(self._is_file, (_joined(self._path(page.parent), name) for page in pages)), None)

    def _may_be_built(self, name: str, path: str) -> bool:
        """A build makes pages and copies files to the site's root, but a link to a source file needs that file."""
        if not self._is_markdown:
            return self._generator is not None or self._is_template
        assert self._generator
        folder = posixpath.dirname(path)
        if self._generator.finds_files or (
            self._generator.adds_folders and folder and not self._repository.entry(folder)
        ):
            return True
        return not name.lower().endswith(_SOURCE_SUFFIXES) and (name.startswith("/") or not _names_a_file(name))

    @cached_property
    def _is_template(self) -> bool:
        return re.search(self._rules["template_file"], text_in(self._file)) is not None

    def _is_surely_dead(self, path: str) -> bool:
        """`../../issues` is a page of the code host, and `../next/a.md` a file on another branch."""
        is_on_a_branch = path.count("../") == 1 and path.count("/") > 1 and self._is_file(path.split("/", 2)[2])
        is_elsewhere = is_on_a_branch or re.search(self._rules["host_pages"], path)
        return _names_a_file(path) and not is_elsewhere and is_repository(self._repository.root)


def _sources_of(path: str) -> Iterator[str]:
    """The Markdown that a generator may build the page from. A page that isn't translated is shown in English."""
    page = path.removesuffix(".html")
    folder = posixpath.dirname(page) if posixpath.basename(page) == "index" else page
    yield from (f"{page}.md", f"{page}.mdx", *(posixpath.join(folder, f"{index}.md") for index in _INDEXES))
    yield f"{page.removesuffix('.md')}.en.md"
    if language := _LANGUAGE_FOLDER.search(path):
        yield from (path[: language.start()] + default + path[language.end() :] for default in ("en/", ""))


def _names_a_file(path: str) -> bool:
    return is_markdown(path) or urls.names_a_file(f"https://host/{path}")


def _joined(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")) or ".")
    return "" if path == "." else path
