"""The routes of a generator's site: the source file of each, and the evidence that one with no file is dead."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import translate
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from urllib.parse import unquote

from linkaudit import data
from linkaudit.core.text import FRONT_MATTER
from linkaudit.local.commits import Commits
from linkaudit.local.folder import MARKDOWN_SUFFIXES, Folder, is_markdown, is_source, text_in
from linkaudit.local.generators import Generator, texts_in
from linkaudit.local.repository import Repository, folders_up

_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2,4})?(?:/|$)")
_ADDRESS = re.compile(r"""(?:\]\(|\]: |href=["'])((?:\{[{%][^\n}]{0,200}\}\}?)?[^\s"'()<>#?]*+)""")
_TYPO_EDITS, _SHORTEST_TYPO = 2, 5
_ENDING = re.compile(r"(?:(?:^|/)index)?(?:\.html?)?$")
# A route needs no more of YAML or TOML than the strings under each top-level key.
_FIELD = re.compile(r"""^["']?(\w++)["']?[ \t]*+[:=](.*+(?:\n(?:[ \t]|- ).*+)*+)""", re.M)
_WORD = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'|\#.*|(?!-\s)([^\s,\[\]>|]++(?:[ ]++[^\s,\[\]\#]++)*+)""")
_DATE = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")
_PLACEHOLDER = re.compile(r":([a-z_]+)")


class RouteTable:
    def __init__(self, repository: Repository, generator: Generator) -> None:
        self._repository = repository
        self._generator = generator
        self._folders = [one for one in (*generator.sources, *generator.static) if one.is_relative_to(repository.root)]
        self._files: defaultdict[str, list[Path]] = defaultdict(list)
        self.route_of: dict[Path, str] = {}
        self._in_folder: defaultdict[str, list[str]] = defaultdict(list)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for file in dict.fromkeys(file for folder in self._folders for file in repository.files_ending(folder, ("",))):
            is_page = file.name.endswith((*MARKDOWN_SUFFIXES, ".html"))
            for route in dict.fromkeys(self._routes(file, text_in(file) if is_page else "")):
                self._files[route].append(file)
                self.route_of.setdefault(file, route)
                self._in_folder[posixpath.dirname(route)].append(route)
                self._by_name[posixpath.basename(route)].append(route)
        self._top_names = {route.partition("/")[0] for route in self._files}
        self._is_dead = cache(self._has_evidence)

    def _routes(self, file: Path, text: str) -> Iterator[str]:
        is_page = is_markdown(file.name) or file.suffix in data.load("markdown")["page_suffixes"]
        if is_page and any(map(file.is_relative_to, self._generator.sources)):
            yield from routes_of(self._generator, file, text)
        for folder in () if is_markdown(file.name) else filter(file.is_relative_to, self._folders):
            yield route_key(self._generator, file.relative_to(folder).as_posix())

    def routes_named(self, address: str, page: Path) -> list[str]:
        """What a link's path may mean on the page, the likeliest first."""
        traits, own = self._generator.traits, self.route_of.get(page, "")
        if address.startswith("/"):
            bases = [base for base in self._generator.bases if f"{address}/".startswith(f"{base}/")]
            routes = [*(address.removeprefix(base) for base in bases), address]
            if "links_keep_language" in traits and (language := _LANGUAGE.match(own)):
                routes = [*(f"{language[0].rstrip('/')}/{route}" for route in routes), *routes]
        else:
            is_index = self._is_index(page)
            as_folder = [own] if is_index or "pages_are_files" not in traits else []
            is_folder = "pages_are_folders" in traits or (is_index and "no_trailing_slash" not in traits)
            as_file = [] if is_folder else [posixpath.dirname(own)]
            routes = [f"{folder}/{address}" for folder in (*as_folder, *as_file)]
            if "links_from_root" in traits and address[:1] != ".":
                routes += self.routes_named(f"/{address}", page)
        if "links_ignore_folders" in traits and not address.endswith(".html"):
            routes.append(posixpath.basename(address))
        return [route_key(self._generator, route) for route in routes]

    def file_for(self, routes: list[str], page: Path) -> Path | None:
        """Of several, as in versioned docs, the nearest to the page. A missing translation shows the original."""
        translated = () if "no_fallback" in self._generator.traits else filter(None, map(_LANGUAGE.match, routes))
        rests = (one.string[one.end() :] for one in translated if one[0].rstrip("/") in self._top_names)
        originals = (f"{folder}{rest}".rstrip("/") for rest in rests for folder in ("", "en/"))
        files = next(filter(None, map(self._files.get, (*routes, *originals))), [])
        return max(files, key=lambda file: (len(os.path.commonpath([file, page])), -len(file.parts)), default=None)

    def _is_index(self, file: Path) -> bool:
        return self._generator.rewritten(f"{file.parent.name}/{file.stem}", "route_steps").endswith("/index")

    def file_at(self, address: str, page: Path) -> Path | None:
        """Where each page is built as a file, a.html and a/index.html are not the same one."""
        stem, suffix = posixpath.splitext(address)
        file = self.file_for(self.routes_named(stem if is_source(address) else address, page), page)
        keeps_names = self._generator.traits & {"pages_are_files", "no_trailing_slash"} == {"pages_are_files"}
        is_strict = keeps_names and suffix in (".html", ".md")
        return None if file and is_strict and self._is_index(file) != self._is_index(Path(address)) else file

    def addresses_of(self, file: Path, page: Path, like: str) -> Iterator[str]:
        """Those that lead from the page to the file, and that start and end as `like` does."""
        route, own = self.route_of.get(file, ""), self.route_of.get(page, "")
        ending = next((one for one in (".html", "/") if like.endswith(one)), "")
        ending = "/" if self._is_index(file) else ending
        if like.startswith("/"):
            routes = (route, route.partition("/")[2])  # a link may keep its page's language
            forms = [f"{base}/{one}" for base in ("", *self._generator.bases) for one in routes]
        else:
            starts = [posixpath.dirname(own), *[own] * ("pages_are_files" not in self._generator.traits)]
            forms = [posixpath.relpath(f"/{route}", f"/{start}") for start in starts]
            forms = [f"./{one}" if like.startswith("./") and not one.startswith(".") else one for one in forms]
        right = (one for one in forms if self.file_for(self.routes_named(one, page), page) == file)
        return (one.rstrip("/") + ending for one in right)

    def is_dead(self, address: str, page: Path) -> bool:
        """For a link whose routes have no file."""
        routes = self.routes_named(address, page)
        return not any(map(self.may_be_built, routes)) and any(self._is_dead(route, address) for route in routes)

    def may_be_built(self, route: str) -> bool:
        is_listing = "lists_folders" in self._generator.traits and route in self._in_folder
        return is_listing or route in self._declared[0] or self._declared[1].fullmatch(route) is not None

    def _has_evidence(self, route: str, address: str) -> bool:
        """The top folder is shared with other applications, and a bare word may be a keyword of a link hook."""
        folder, name = posixpath.split(route)
        beside = (self._files[one][0].with_name(name or "index") for one in self._in_folder.get(folder, [])[:1])
        if any(map(self._repository.is_ignored, [self.deleted[route]] if route in self.deleted else beside)):
            return False  # a script writes it before the build
        # A build adds folders of pages, and no namesake of a page beside one that was written by hand.
        is_misplaced = "/" not in address and address.endswith(".html") and name in self._by_name
        if route in self.deleted or route in self._files or is_misplaced:
            return True
        explained, unexplained = self._linked.get(folder, ((), ()))
        if len(unexplained) - (route in unexplained) > len(explained):
            return False
        is_explained = bool(explained and folder and not _LANGUAGE.fullmatch(folder) and "/" in address)
        others = [*self._in_folder.get(folder, ()), *self._by_name.get(name, ())] if len(name) >= _SHORTEST_TYPO else []
        from rapidfuzz import distance, process  # most audits don't need it

        # One that differs only in a number may be another version, which is built elsewhere.
        nearest = process.extractOne(route, others, scorer=distance.OSA.distance, processor=partial(re.sub, r"\d", ""))
        is_mistyped = nearest is not None and 0 < nearest[1] <= _TYPO_EDITS
        return is_explained or is_mistyped or (address[:1] != "/" and name in self._by_name)

    @cached_property
    def deleted(self) -> dict[str, Path]:
        """The routes that files made before they were deleted or renamed."""
        routes: dict[str, Path] = {}
        for commits in map(Commits, self._folders):
            for path, changes in commits.changing.items():
                if changes and not os.path.lexists(file := commits.root / path):
                    text = commits.text(commits.all[changes[0]][path].old) if is_markdown(path) else ""
                    routes |= dict.fromkeys(self._routes(file, text), file)
        return routes

    @cached_property
    def macro_arguments(self) -> set[str]:
        pattern = re.compile(data.load("markdown")["macro_argument"])
        return {name for file in self.route_of if is_markdown(file.name) for name in pattern.findall(text_in(file))}

    @cached_property
    def _linked(self) -> dict[str, tuple[set[str], set[str]]]:
        """By folder, the routes in the site's links that the sources explain, and those that they don't."""
        linked: defaultdict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        for page in (file for file in self.route_of if is_markdown(file.name)):
            for written in set(_ADDRESS.findall(text_in(page))):
                address = unquote(self._generator.rewritten(written, "addresses")).partition("#")[0]
                if is_markdown(address):
                    if (route := self.route_of.get(Path(os.path.normpath(page.parent / address)))) is not None:
                        linked[posixpath.dirname(route)][0].add(route)
                elif address and not re.search(r"^//|[:{]", address):
                    routes = self.routes_named(address, page)
                    known = [one for one in routes if self.file_for([one], page) or one in self.deleted]
                    for route in known[:1] or (one for one in routes if not self.may_be_built(one)):
                        linked[posixpath.dirname(route)][not known].add(route)
        return linked

    @cached_property
    def _declared(self) -> tuple[set[str], re.Pattern[str]]:
        """The routes that a config names, as redirects, and a pattern for those that have a wildcard or are stock."""
        rules, above = data.load("markdown"), folders_up(self._generator.project, self._repository.root)
        texts = (text for folder in {*above, *self._folders} for text in texts_in(folder, rules["route_files"]))
        found = (one for text in texts for one in re.finditer(rules["declared_route"], text))
        paths = (f"/{one[one.lastindex or 0].lstrip('/')}{'*' * (one.lastgroup == 'prefix')}" for one in found)
        routes = {route for path in paths for route in self.routes_named(path.removesuffix(".md"), Path())}
        # A page that takes every route is the one that shows the sources.
        globs = {re.sub(rules["wildcard"], "*", route) for route in (*routes, *self._files)} - {"*"}
        return routes, re.compile("|".join([rules["stock_routes"], *(translate(one) for one in globs if "*" in one)]))


route_table = lru_cache(maxsize=64)(RouteTable)


def successor_of(url: str, old: Folder | None, new: Folder) -> str | None:
    """Where a page of an earlier tree is now. A route that is gone is noted, as git shows no old slug."""
    if isinstance(old, Repository) and isinstance(new, Repository) and (names := old.path_of(url)):
        was, now = old.root.joinpath(*names), new.root.joinpath(*names)
        before, after = old.generator_of(was.parent), new.generator_of(now.parent)
        if before and after and (route := route_table(old.with_excluded, before).route_of.get(was)) is not None:
            if file := (table := route_table(new.with_excluded, after)).file_for([route], now):
                return new.url_of(file)
            table.deleted.setdefault(route, now)
            return url if table.may_be_built(route) else None
    return url if new.response_to(url).status != 404 else None


def route_key(generator: Generator, route: str) -> str:
    """One spelling for `/a`, `/a/`, `/a.html` and `/a/index.html`, which most hosts serve alike."""
    key = _ENDING.sub("", posixpath.normpath(f"/{route.lstrip('/')}")[1:])
    return key.lower().replace(" ", "-") if "ignores_case" in generator.traits else key


def routes_of(generator: Generator, file: Path, text: str) -> Iterator[str]:
    """Its own route first."""
    fields = dict(_FIELD.findall((FRONT_MATTER.match(text) or [""])[0]))

    def given(kind: str) -> list[str]:
        words = (word for key in generator.rules[kind] for word in _WORD.finditer(fields.get(key, "")))
        return [word[word.lastindex] for word in words if word.lastindex]

    source = max(filter(file.is_relative_to, generator.sources), key=lambda folder: len(folder.parts))
    subject = f"{source.name}/{file.relative_to(source).with_suffix('').as_posix()}"
    match, routes = next((one, at) for files, at in generator.layouts if (one := re.fullmatch(files, subject)))
    date = _DATE.search(fields.get("date", ""))
    parts = (date.groupdict() if date else {}) | {name: part for name, part in match.groupdict().items() if part}
    written, path = parts.get("path", ""), generator.rewritten(parts.get("path", ""), "route_steps")
    templates = [route for route, needs in routes if needs.items() <= parts.items()]
    name = next(iter(given("name_keys")), None)
    templates = [one for one in templates if (":given" in one) == (name is not None)] or templates
    if name is not None:
        parts["given"] = name
        is_bundle = "bundles" in generator.traits and path.endswith("/index")
        path = posixpath.join(posixpath.dirname(path.removesuffix("/index") if is_bundle else path), name)
    path = route_key(generator, path)
    parts |= dict.fromkeys(generator.rules["name_placeholders"], posixpath.basename(path))
    parts |= {"path": path, "file": route_key(generator, written), "stem": posixpath.basename(written)}
    if own := given("route_keys")[:1]:
        templates = [f":language/{own[0]}", own[0], *(one for one in templates if one.startswith("@"))]
    for template in templates:
        yield route_key(generator, _PLACEHOLDER.sub(lambda one: parts.get(one[1], ""), template))
    for alias in given("alias_keys"):
        yield route_key(generator, posixpath.join(posixpath.dirname(path), alias))
        yield route_key(generator, alias)
