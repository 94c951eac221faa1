"""What a repository's history says of a dead link. Paths here start at the root of the source files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from linkaudit import data
from linkaudit.local.commits import Commits, is_page
from linkaudit.local.repository import joined
from linkaudit.suggest.pages import crosses_editions
from linkaudit.suggest.renames import Renames
from linkaudit.suggest.sections import only

_INDEX = re.compile(r"(?:^|/)_?index\.(?:mdx?|rst)$")
_ROUTE_ENDING = re.compile(r"(?:(?:^|/)(?:_?index|README))?(?:\.(?:mdx?|markdown|rst|html?))?/?$")
_SEVERAL_WORDS = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]|[A-Z])[a-z]")

Trace = tuple[str, str | None]  # the path that a link named, and the one that it has today unless it was deleted


def stem_of(path: str) -> str:
    """The same for a page's file and for its route."""
    return _ROUTE_ENDING.sub("", path, 1)


def is_usual(name: str) -> bool:
    """A package's CHANGELOG.md is not that of the project."""
    return posixpath.splitext(name)[0].lower() in data.load("markdown")["usual_names"]


class GitHistory:
    def __init__(self, root: Path) -> None:
        self.commits = Commits(root)
        self.renames = Renames(self.commits)
        self.trace = cache(self._trace)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.commits.changing:
            self._namesakes(path).append(path)

    def source_of(self, route: str) -> str | None:
        """The file whose path ends as the route does. Of several, the outermost."""
        stem = stem_of(route)
        paths = self._namesakes(route) if stem else filter(_INDEX.search, self.commits.changing)
        found = [one for one in filter(self.renames.exists, paths) if f"/{stem_of(one)}".endswith(stem and f"/{stem}")]
        depth = min((one.count("/") for one in found), default=0)
        return only([one for one in found if one.count("/") == depth])

    def _namesakes(self, path: str) -> list[str]:
        return self._by_name[posixpath.basename(stem_of(path))]

    def _named(self, page: str, address: str) -> Iterator[str]:
        """The paths, past or present, that an address on the page may name."""
        is_route = not posixpath.splitext(address)[1] or address.endswith(".html")
        folders = list(map(str, PurePosixPath(page).parents))
        for folder in folders if address.startswith("/") else [folders[0], *[stem_of(page)] * is_route]:
            path = joined(folder, address)
            if path in self.commits.changing:
                yield path
            elif is_route:
                same = (one for one in self._namesakes(path) if stem_of(one) == stem_of(path) and is_page(one))
                yield from sorted(same, key=lambda one: self.commits.changing[one][:1])

    def _trace(self, page: str, href: str) -> Trace | None:
        """Reads the link from its page, and then from wherever that page was while it had the link."""
        address = unquote(href, errors="surrogateescape")
        if gone := next((one for one in self._named(page, address) if not self.renames.exists(one)), None):
            return gone, self.renames.file(gone)
        for earlier, blob in self.renames.earlier(page):
            if href in self.commits.text(blob) and (old := next(self._named(earlier, address), None)):
                return old, self.renames.file(old)
        folder = joined("" if address.startswith("/") else posixpath.dirname(page), address)
        moved = self.renames.folder(f"{folder}/") if not posixpath.splitext(folder)[1] else None
        return (folder, moved if address.endswith("/") else moved[:-1]) if moved else None

    def nearby(self, page: str, href: str) -> Trace | None:
        """For a path that never existed, and that starts in the wrong folder or lacks one. It needs all history."""
        address = unquote(href, errors="surrogateescape")
        named, end = joined(posixpath.dirname(page), address), re.sub(r"^(?:\.{0,2}/)*", "", address)
        starts = {stem_of(joined(folder, end)) for folder in map(str, PurePosixPath(page).parents)}
        paths = [one for one in self._namesakes(end) if stem_of(one) in starts or stem_of(named) in _shortened(one)]
        path = only({self.renames.file(one) for one in paths} - {page})
        # A name of several words is enough for a file in the folder beside the one that the link names.
        is_distinct = not paths and len(self._namesakes(end)) == 1 and _SEVERAL_WORDS.search(posixpath.basename(end))
        if is_distinct and named.split("/")[:-2] == (paths := self._namesakes(end))[0].split("/")[:-2]:
            path = self.renames.file(paths[0])
        if not path or (is_usual(end) and ".." not in address) or crosses_editions(named, path):
            return None
        # If the page has a namesake beside the target, one of the two is a translation or an old version.
        twin = joined(posixpath.dirname(path), posixpath.basename(page))
        is_copy = twin != page and (is_distinct or stem_of(posixpath.basename(page))) and self.renames.exists(twin)
        return None if is_copy else (paths[0], path)


def _shortened(path: str) -> list[str]:
    """Without each of its folders in turn."""
    names = stem_of(path).split("/")
    return ["/".join(names[:at] + names[at + 1 :]) for at in range(len(names) - 1)]
