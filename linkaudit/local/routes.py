"""Where a link in a repository's file leads: on the code host, or else on the site that is built from the file."""

import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.models import Document, Failure, FailureCode, Link
from linkaudit.local.folder import File, is_document, is_markdown, is_source, text_in
from linkaudit.local.includes import includes_in
from linkaudit.local.repository import Repository, folders_up, is_repository, joined
from linkaudit.local.route_table import route_table
from linkaudit.local.unknown_generator import is_site_page

NEEDS_BUILD = Failure(FailureCode.NEEDS_BUILD, "only the site's build can resolve it")
_OUTSIDE = Failure(FailureCode.EXTERNAL, "leads out of the repository")
_ABOVE_ROOT = Failure(FailureCode.INVALID_URL, "names a file above the repository's root")
_LACKS_ENDING = Failure(FailureCode.INVALID_URL, "lacks the file's ending, .html, which a code host doesn't add")
_UNDEFINED = Failure(FailureCode.UNDEFINED_LABEL, "has no definition, so the link is shown as text")
NOT_UTF_8 = Failure(FailureCode.UNREADABLE, "is not UTF-8 text; save the file as UTF-8")

_PARTS = re.compile(r"(?P<host>[a-zA-Z][a-zA-Z\d+.-]*:|//)?(?P<path>[^?#]*)(?P<rest>.*)", re.S)
_LANGUAGE_FOLDER = re.compile(r"(?<![^/])(?!en/)[a-z]{2}(?:[-_][A-Za-z]{2,4})?/")


class Route(NamedTuple):
    href: str  # to resolve in place of the link's own; with a refusal, the target as reports give it
    refusal: Failure | None = None


class Router:
    """For the links of one file. Paths here start at the root, and have no slash before them."""

    def __init__(self, repository: Repository, file: File, document: Document) -> None:
        self._rules = rules = data.load("markdown")
        self._repository = repository
        self._file = path = Path(file)
        self._anchors = {"", *(document.anchors or ())}
        self._base = document.base
        self._is_shell = bool(document.features and document.features.shell)
        self._folder = self._path(path.parent)
        self._top = self._path(repository.top_of(path.parent))
        self._is_markdown = is_document(file.name)
        self._generator = repository.generator_of(path.parent)
        self._traits = self._generator.traits if self._generator else set()
        self._template = re.compile(rules["placeholder"])
        if self._generator or not self._is_markdown:
            self._template = re.compile(f"{rules['placeholder']}|{rules['template']}")

    def _path(self, folder: Path) -> str:
        return "/".join(folder.parts[len(self._repository.root.parts) :])

    def route(self, link: Link) -> Route:
        if link.element == "reference":
            is_included = includes_in(self._repository.with_excluded).pages_with(self._file)
            may_be_defined = is_included or "runs_own_code" in self._traits
            return Route(f"/{self._path(self._file)}#{link.href}", NEEDS_BUILD if may_be_defined else _UNDEFINED)
        if self._base:
            return self._under_base(link.href, self._base)
        return self._imported(link.href) if link.element == "import" else self._linked(link.href)

    def _under_base(self, href: str, base: str) -> Route:
        url = urls.resolve(href, base) or ""
        if self._repository.has_address or not url.startswith(self._repository.home):
            return Route(href)
        if href.lstrip().startswith("/"):
            return self._linked(href)
        address = url.removeprefix(self._repository.home)
        moved = [self._repository.url_for(root).rstrip("/") + f"/{address}" for root in self._base_roots]
        for one in moved:
            if self._repository.response_to(urls.without_fragment(one)).status == 200:
                return Route(one)
        name = unquote(urls.path_of(urls.without_fragment(url)))
        return Route(moved[0], NEEDS_BUILD if self._is_template or self._may_leave_static_files(name) else None)

    @cached_property
    def _base_roots(self) -> list[str]:
        """The highest folder from which the `<base>` leads to an index page, or else to a folder; then static files."""
        folder = unquote(urls.path_of(urls.folder_of(self._base or "")))
        above = list(map(self._path, reversed(folders_up(self._file.parent, self._repository.root))))
        fitting = (one for name in ("index.html", "") for one in above if self._has(joined(one, folder + name)))
        return [next(fitting, ""), *(one for one in self._site_roots if one not in above)]

    def _has(self, path: str) -> bool:
        return not path or self._repository.entry(path) is not None

    def _imported(self, href: str) -> Route:
        """A bundler adds a suffix, or takes .js for .ts."""
        name, root = href.partition("?")[0], self._repository.root
        project = self._path(self._generator.project) if self._generator else ".."
        path = joined(self._folder, name) if name.startswith(".") else joined(project, name.partition("/")[2])
        paths = (path, *(path.removesuffix(".js") + suffix for suffix in self._rules["import_suffixes"]))
        found = next(filter(self._repository.entry, paths), None)
        if not found and (path.startswith("..") or self._repository.is_ignored(root / path)):
            return self._refused(href, NEEDS_BUILD)
        return Route(self._repository.url_for(found or path))

    def _linked(self, href: str) -> Route:
        href = self._generator.rewritten(href.strip(), "addresses") if self._generator else href.strip()
        parts = _PARTS.match(href)
        assert parts
        host, written, rest = parts.groups()
        if "\ufffd" in href and self._is_markdown:
            return self._refused(href, NOT_UTF_8)
        if self._template.search(href) or self._is_label(href):
            return self._refused(href, NEEDS_BUILD)
        if host or not written:
            return Route(href)
        name = unquote(written, errors="surrogateescape")
        is_rooted, slash = name.startswith("/"), "/" * name.endswith("/")
        path = joined(self._top if is_rooted else self._folder, name)
        entry = self._repository.entry(path)
        may_be_a_route = (self._generator and not self._is_file(path)) or not (entry or self._is_markdown)
        if may_be_a_route and (found := self._on_the_site(name)):
            is_code = "#" in rest and found.endswith(tuple(self._rules["page_suffixes"])) and ".htm" not in found
            return Route(self._repository.url_for(found) + rest, NEEDS_BUILD if is_code else None)
        if not entry and self._is_markdown and not is_rooted and (included := self._from_including_page(name)):
            return Route(self._repository.url_for(included) + rest)
        if not entry and re.search(self._rules["host_links"], f"{self._path(self._file)}\n{name}"):
            return Route(f"/{path}", _OUTSIDE)
        if not entry and self._may_be_built(name, path):
            return Route(f"/{path}{slash * bool(path)}", NEEDS_BUILD)
        if not entry and self._is_markdown and not self._generator and self._is_file(f"{path}.html"):
            return Route(f"/{path}", _LACKS_ENDING)  # the folder would respond with that file, as a static host does
        if not self._is_markdown and self._repository.has_address:
            return Route(href)
        if path.partition("/")[0] == "..":
            return Route(f"/{path}", _ABOVE_ROOT if self._is_surely_dead(path) else _OUTSIDE)
        if is_rooted or (self._is_markdown and "\\" in name):  # a code host doesn't take a backslash for a slash
            return Route(self._repository.url_for(path + slash * bool(path)) + rest)
        return Route(href)

    def _refused(self, href: str, refusal: Failure) -> Route:
        """Reported as written, as it names no URL yet."""
        page = f"/{self._path(self._file)}" if href.startswith("#") else f"/{self._folder}/".replace("//", "/")
        return Route(href if href.startswith(("/", *urls.WEB)) else page + href, refusal)

    def _is_label(self, href: str) -> bool:
        return "has_labels" in self._traits and href[:1] == "#" and unquote(href[1:]) not in self._anchors

    def _is_file(self, path: str) -> bool:
        entry = self._repository.entry(path)
        return entry is not None and (entry.is_symlink() or entry.is_file())

    @cached_property
    def _site_roots(self) -> list[str]:
        """Any folder above this file may be the one that is published."""
        root = self._repository.root
        published = (*self._generator.sources, *self._generator.static) if self._generator else ()
        own = (self._path(folder) for folder in published if folder.is_relative_to(root))
        folders = list(map(self._path, folders_up(self._file.parent, root)))
        static = (posixpath.join(folder, name) for folder in folders for name in self._rules["defaults"]["static"])
        return [*own, *folders, *filter(self._repository.entry, static)]

    def _on_the_site(self, name: str) -> str | None:
        """The file that is published at the address."""
        if not self._generator or (is_source(name) and ("links_name_files" in self._traits or self._at_path(name))):
            return self._at_path(name)
        file = route_table(self._repository.with_excluded, self._generator).file_at(name, self._file)
        return self._path(file) if file else self._at_path(name)

    def _at_path(self, name: str) -> str | None:
        """A file that isn't translated is taken from the English pages."""
        is_from_root = name.startswith("/") or ("files_from_root" in self._traits and not name.startswith("."))
        paths = [joined(base, name) for base in (self._site_roots if is_from_root else [self._folder])]
        if self._generator and "no_fallback" not in self._traits:
            paths += (_LANGUAGE_FOLDER.sub(default, paths[0], count=1) for default in ("en/", ""))
        endings = ("", ".html", "/index.html") if name.startswith("/") else ("",)
        return next(filter(self._is_file, ((path + end).lstrip("/") for path in paths for end in endings)), None)

    def _from_including_page(self, name: str) -> str | None:
        """Most generators paste an included file in as it is, so its relative links start at that page."""
        pages = sorted(includes_in(self._repository.with_excluded).pages_with(self._file))
        return next(filter(self._is_file, (joined(self._path(page.parent), name) for page in pages)), None)

    def _may_be_built(self, name: str, path: str) -> bool:
        """A link to a source file needs that file. A plugin may make any route that isn't shown to be dead."""
        if not self._is_markdown:
            return self._generator is not None or self._is_template or self._may_leave_static_files(name)
        if not self._generator:
            is_mdx = self._file.suffix == ".mdx"  # a page imports it
            return not _names_a_file(name) and (is_mdx or is_site_page(self._repository, self._file))
        # An anchor may lack its "#", and a wiki has no build to add pages.
        if name in self._anchors or ("code_host" in self._traits and re.fullmatch(r"[^/_.][^/]*", name)):
            return False
        roots = self._site_roots if name.startswith("/") else [self._folder]
        folders = [posixpath.dirname(joined(root, name)) for root in roots]
        is_added = "adds_folders" in self._traits and all(folders) and not any(map(self._repository.entry, folders))
        if is_added or "finds_files" in self._traits:
            return True
        if (is_source(name) or (name[0] != "/" and _names_a_file(name))) and not self._may_be_rewritten(name, path):
            return not path.startswith("..") and self._repository.is_ignored(self._repository.root / path)
        return not route_table(self._repository.with_excluded, self._generator).is_dead(name, self._file)

    def _may_be_rewritten(self, name: str, path: str) -> bool:
        """The project's own code may resolve a name that a macro declares, or a link into another book."""
        if not self._generator or "runs_own_code" not in self._traits:
            return False
        if not is_source(name):
            return name in route_table(self._repository.with_excluded, self._generator).macro_arguments
        is_in_sources = any(map((self._repository.root / path).is_relative_to, self._generator.sources))
        return name.startswith("../") and not is_in_sources and not self._has(posixpath.dirname(path))

    def _may_leave_static_files(self, name: str) -> bool:
        """A page that a generator only copies may link to those that it builds."""
        for generator in self._repository.generators_above(self._file.parent):
            for folder in map(self._path, filter(self._file.is_relative_to, generator.static)):
                table = route_table(self._repository.with_excluded, generator)
                if not name.startswith("/"):
                    route = posixpath.relpath(f"/{joined(self._folder, name)}", f"/{folder}")
                    return table.file_at(f"/{route}", self._file) is not None
                is_copied = name.startswith(f"/{folder}/") or self._repository.entry(joined(folder, name.split("/")[1]))
                is_dead = is_copied or _names_a_file(name) or table.is_dead(name, self._file)
                return table.file_at(name, self._file) is not None or not is_dead
        return False

    @cached_property
    def _is_template(self) -> bool:
        """An application's empty page is a template for its bundler, which supplies the files that it names."""
        folders = folders_up(self._file.parent, self._repository.root) if self._is_shell else ()
        is_bundled = any((folder / "package.json").is_file() for folder in folders)
        return is_bundled or re.search(self._rules["template_file"], text_in(self._file)) is not None

    def _is_surely_dead(self, path: str) -> bool:
        """`../../issues` is a page of the code host, and `../next/a.md` a file on another branch."""
        is_on_a_branch = path.count("../") == 1 and path.count("/") > 1 and self._is_file(path.split("/", 2)[2])
        is_elsewhere = is_on_a_branch or re.search(self._rules["host_pages"], path)
        return _names_a_file(path) and not is_elsewhere and is_repository(self._repository.root)


def _names_a_file(path: str) -> bool:
    return is_markdown(path) or urls.names_a_file(f"https://host/{path}")
