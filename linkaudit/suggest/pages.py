"""The working address that a dead one was meant to be. Addresses here are paths, with their queries."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz.distance import OSA

from linkaudit.suggest.typos import is_swap, nearest

_PAGE_ENDING = re.compile(r"(?:/index|/default(?=\.asp))?(?:\.(?:[sx]?html?|php|aspx?|jsp|cfm|mdx?|rst))*/*$")
_IMAGE_ENDING = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)$")
_ENDING_WITH_TYPO = re.compile(r"\.[html]{3,5}$")
_EDITION = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?|.*\d.*", re.I)  # a folder for a language or a version
_MAX_FOLDERS_CHANGED = 4


class Match(NamedTuple):
    address: str
    has_evidence: bool  # if not, it is a guess


def loose(address: str) -> str:
    """Without letter case, extension, trailing slash, or the punctuation that a sentence left on it."""
    path, mark, query = address.partition("?")
    path = unquote(path).lower().rstrip(" .,;:)]'\"")
    if "\\" in path:  # as on Windows
        path = posixpath.normpath(path.replace("\\", "/"))
    path = _PAGE_ENDING.sub("", _ENDING_WITH_TYPO.sub(".html", path), 1)
    if "//" in path or "_" in path or " " in path:
        path = re.sub("/+", "/", path).replace("_", "-").replace(" ", "-")
    return _IMAGE_ENDING.sub(".image", path) + mark + query.replace("/", "%2F")


def crosses_editions(path: str, other: str) -> bool:
    """A namesake in another language or version is another page."""
    return any(map(_EDITION.fullmatch, set(path.split("/")[:-1]) ^ set(other.split("/")[:-1])))


class PageFinder:
    def __init__(self, working: Iterable[str]) -> None:
        self._by_key: dict[str, list[str]] = defaultdict(list)
        self._names_in: dict[str, set[str]] = defaultdict(set)  # by folder
        self._folders_with: dict[str, set[str]] = defaultdict(set)  # by name
        self._scripts: set[str] = set()  # paths that work with some query
        for address in working:
            self._by_key[key := loose(address)].append(address)
            folder, _, name = key.rpartition("/")
            self._names_in[folder].add(name)
            self._folders_with[name].add(folder)
            if "?" in address:
                self._scripts.add(address.partition("?")[0])

    def find(self, address: str) -> Match | None:
        path = address.partition("?")[0]
        if (key := loose(address)) not in self._by_key:
            key = loose(path)
        if path in self._scripts and "?" not in key:
            return None  # the path is right, and it is what the query names that is gone
        if (other := key if key in self._by_key else self._resembling(key)) is None:
            return None
        # `/docs/` and `/docs/index.html` may both work.
        closest = min(self._by_key[other], key=lambda variant: (OSA.distance(variant, address), variant))
        return None if closest == path else Match(closest, other == key or is_swap(key, other))

    def _resembling(self, key: str) -> str | None:
        """With a typo in its folder, or in just one other folder, or with a typo in its name."""
        folder, _, name = key.rpartition("/")
        folders = self._folders_with.get(name, set()) if name.strip("0123456789") else set()
        if folder not in self._names_in and (mistyped := nearest(folder, folders)):
            return f"{mistyped}/{name}"
        if len(folders) == 1 and _are_near(key, other := f"{min(folders)}/{name}"):
            return other
        if folder in self._by_key and nearest(name, ["index"]):
            return folder
        return f"{folder}/{near}" if (near := nearest(name, self._names_in.get(folder, ()))) else None


def _are_near(key: str, other: str) -> bool:
    """A page that has moved keeps most of its folders, or had few."""
    return len(set(key.split("/")) ^ set(other.split("/"))) <= _MAX_FOLDERS_CHANGED and not crosses_editions(key, other)
