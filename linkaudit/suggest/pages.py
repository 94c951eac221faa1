"""The working address that a dead one was meant to be. Addresses here are paths, with their queries."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz.distance import OSA

from linkaudit.suggest.typos import Names, is_swap, is_typo_of

_PAGE_ENDING = re.compile(r"(?:/index|/default(?=\.asp))?(?:\.(?:[sx]?html?|php|aspx?|jsp|cfm|mdx?|rst))*/*$")
_IMAGE_ENDING = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)$")
_ENDING_WITH_TYPO = re.compile(r"\.[html]{3,5}$")
_SEPARATOR = re.compile(r"[\W_]+")
_EDITION = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?|.*\d.*", re.I)  # a folder for a language or a version
_INDEX = "index"
_MAX_SAME_NAME = 200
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


def differ_in_a_code(name: str, other: str) -> bool:
    """A word of one or two letters tells things apart, as in `appendix-a` and `README.es`: another is no typo."""
    words, others = _SEPARATOR.split(name), _SEPARATOR.split(other)
    pairs = zip(words, others, strict=True) if len(words) == len(others) else ()
    return any(len(one) == len(two) <= 2 and sorted(one) != sorted(two) for one, two in pairs)


def crosses_editions(path: str, other: str) -> bool:
    """A namesake in another language or version is another page."""
    return any(map(_EDITION.fullmatch, set(path.split("/")[:-1]) ^ set(other.split("/")[:-1])))


class PageFinder:
    def __init__(self, dead: Collection[str], working: Iterable[str]) -> None:
        """Only what the `dead` addresses may need is indexed."""
        keys = {loose(form) for address in dead for form in (address, address.partition("?")[0])}
        names = {key.rpartition("/")[2] for key in keys}
        folders: dict[str, list[str]] = {}  # with the dead names in each
        for folder, _, name in (key.rpartition("/") for key in keys):
            folders.setdefault(folder, []).append(name)
        self._by_key: dict[str, str] = {}
        self._variants: dict[str, list[str]] = defaultdict(list)
        self._same_name: dict[str, list[str]] = defaultdict(list)
        self._scripts: set[str] = set()  # paths that work with some query
        self._live_folders: set[str] = set()
        in_folder: dict[str, list[str]] = defaultdict(list)
        for address in working:
            key = loose(address)
            if "?" in address:
                self._scripts.add(address.partition("?")[0])
            if key in self._by_key:
                self._variants[key].append(address)
                continue
            self._by_key[key] = address
            folder, _, name = key.rpartition("/")
            if folder in folders:
                in_folder[folder].append(name)
            if name in names and len(self._same_name[name]) < _MAX_SAME_NAME:
                self._same_name[name].append(key)
            while folder not in self._live_folders:
                self._live_folders.add(folder)
                folder = folder.rpartition("/")[0]
        for folder in folders.keys() & self._by_key.keys():
            in_folder[folder].append(_INDEX)
        self._in_folder = {folder: Names(listed, folders[folder]) for folder, listed in in_folder.items()}

    def find(self, address: str) -> Match | None:
        path, mark, query = address.partition("?")
        if path in self._scripts and not (query and loose(address) in self._by_key):
            return None  # the path is right, and it is what the query names that is gone
        found = self._find(address)
        if found is None and query and (found := self._find(path)):
            # The page itself works, and only this query doesn't: there is nothing to suggest.
            return None if found.address == path else Match(found.address + mark + query, found.has_evidence)
        return found

    def _find(self, address: str) -> Match | None:
        key = loose(address)
        if key in self._by_key:
            return Match(self._closest(key, address), True)
        if "?" in key or not key:
            return None
        other = self._in_another_folder(key) or self._with_a_typo(key)
        return Match(self._closest(other, address), is_swap(key, other)) if other is not None else None

    def _in_another_folder(self, key: str) -> str | None:
        folder, _, name = key.rpartition("/")
        same_name = self._same_name.get(name, []) if name.strip("0123456789") else []
        if folder not in self._live_folders:
            similar = (other for other in same_name if is_typo_of(folder, other.rpartition("/")[0]))
            mistyped = [other for other in similar if not differ_in_a_code(key, other)]
            same_name = mistyped or same_name
        return same_name[0] if len(same_name) == 1 and _are_near(key, same_name[0]) else None

    def _with_a_typo(self, key: str) -> str | None:
        folder, _, name = key.rpartition("/")
        nearest = self._in_folder[folder].nearest(name) if folder in self._in_folder else None
        if nearest is None or differ_in_a_code(name, nearest):
            return None
        return f"{folder}/{nearest}".removesuffix(f"/{_INDEX}")

    def _closest(self, key: str, address: str) -> str:
        """`/docs/` and `/docs/index.html` may both work."""
        return min(
            [self._by_key[key], *self._variants.get(key, ())],
            key=lambda variant: (OSA.distance(variant, address), variant),
        )


def _are_near(key: str, other: str) -> bool:
    """A page that has moved keeps most of its folders, or had few."""
    return len(set(key.split("/")) ^ set(other.split("/"))) <= _MAX_FOLDERS_CHANGED and not crosses_editions(key, other)
