"""The working address that a dead one was meant to be. Addresses here are paths, with their queries."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkaudit import data
from linkaudit.suggest.sections import words_in

_PAGE_ENDING = re.compile(r"(?:/index|/default(?=\.asp))?(?:\.(?:[sx]?html?|php|aspx?|jsp|cfm|mdx?|rst))*/*$")
_IMAGE_ENDING = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)$")
_ENDING_WITH_TYPO = re.compile(r"\.[html]{3,5}$")
_EDITION = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?|.*\d.*", re.I)  # a language or a version
_ARCHIVES = set(data.load("suggestions")["archive_folders"])
_SHORTEST = 3
_LONG = 12  # a name this long may have two typos
_MOST_NAMES = 5000  # among more, a typo would match too many, and take too long to find
_CODE = re.compile(r"\d+|(?<![^\W_])[^\W_]{1,2}(?![^\W_])")


class Match(NamedTuple):
    address: str
    has_evidence: bool  # if not, it is a guess


def loose(address: str) -> str:
    """Without letter case, extension, trailing slash, or the punctuation that a sentence left on it."""
    path, mark, query = address.partition("?")
    path = unquote(path).lower().rstrip(" .,;:)]'\"")
    if "\\" in path:  # as on Windows
        path = posixpath.normpath(path.replace("\\", "/"))
    path = _PAGE_ENDING.sub("", _ENDING_WITH_TYPO.sub(".html", path), 1).rstrip("/")
    if "//" in path or "_" in path or " " in path:
        path = re.sub("/+", "/", path).replace("_", "-").replace(" ", "-")
    return _IMAGE_ENDING.sub(".image", path) + mark + query.replace("/", "%2F")


def crosses_editions(path: str, other: str) -> bool:
    """A namesake in another language or version is another page."""
    folders, others = set(path.split("/")[:-1]), set(other.split("/")[:-1])
    return any(map(_EDITION.fullmatch, folders ^ others)) or bool(_ARCHIVES & (others - folders))


def is_in_other_package(root: Path, path: str, *near: str) -> bool:
    """True if the file is in a package that none of the paths in `near` names."""
    rules, names = data.load("markdown"), "/".join(near).lower().split("/")
    for folder in Path(path).parents[:-1]:
        has_manifest = any(os.path.lexists(root / folder / name) for name in rules["manifests"])
        if folder.parent.name in rules["package_folders"] or has_manifest:
            return folder.name.lower() not in names
    return False


class PageFinder:
    def __init__(self, working: Iterable[str], dead: Iterable[str]) -> None:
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
        self._moves: dict[str, Counter[str]] = defaultdict(Counter)  # where a dead folder's names are now
        for folder, _, name in (loose(address).rpartition("/") for address in dead):
            self._moves[folder].update(() if folder in self._names_in else self._folders_with.get(name, ()))

    def find(self, address: str) -> Match | None:
        path = address.partition("?")[0]
        if (key := loose(address)) not in self._by_key:
            key = loose(path)
        if path in self._scripts and "?" not in key:
            return None  # the path is right, and it is what the query names that is gone
        if (other := key if key in self._by_key else self._resembling(key)) is None:
            return None
        closest = self._closest(other, address)
        return None if closest == path else Match(closest, other == key or is_swap(key, other))

    def namesakes(self, address: str) -> list[str]:
        """The pages of that name in other folders, but for those of another language or version."""
        name = (key := loose(address.partition("?")[0])).rpartition("/")[2]
        others = (f"{folder}/{name}" for folder in self._folders_with.get(name, ()))
        return [self._closest(other, address) for other in others if not crosses_editions(key, other)]

    def _closest(self, key: str, address: str) -> str:
        """`/docs/` and `/docs/index.html` may both work."""
        return min(self._by_key[key], key=lambda variant: (OSA.distance(variant, address), variant))

    def _resembling(self, key: str) -> str | None:
        """With a typo in its folder; or in the folder that it may have moved to; or with a typo in its name."""
        folder, _, name = key.rpartition("/")
        folders = self._folders_with.get(name, set()) if name.strip("0123456789") else set()
        if folder not in self._names_in and (mistyped := nearest(folder, folders)):
            return f"{mistyped}/{name}"
        (likeliest, votes), (_, next_votes) = [*self._moves[folder].most_common(2), ("", 0), ("", 0)][:2]
        folders = folders & {likeliest} if votes > next_votes else folders
        if len(folders) == 1 and not crosses_editions(key, other := f"{min(folders)}/{name}"):
            return other
        return f"{folder}/{near}" if (near := nearest(name, self._names_in.get(folder, ()))) else None


def nearest(name: str, names: Collection[str]) -> str | None:
    swaps = {name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(len(name) - 1)}
    others = names if len(names) <= _MOST_NAMES else [one for one in swaps if one in names]
    found = process.extract(name, list(others), scorer=OSA.distance, score_cutoff=1 + (len(name) >= _LONG))
    near = [(distance, other) for other, distance, _ in found if len(name) >= _SHORTEST and _are_alike(name, other)]
    return near[0][1] if near and (len(near) == 1 or near[0][0] < near[1][0]) else None


def _are_alike(name: str, other: str) -> bool:
    """A number or a word of one or two letters tells things apart, as in `step-2`, `appendix-a` and `README.es`."""
    return _CODE.findall(name) == _CODE.findall(other)


def is_swap(name: str, other: str) -> bool:
    """Two swapped letters seldom make another name, as a letter more or less often does."""
    return OSA.distance(name, other) == 1 and sorted(name) == sorted(other)


def corrects(text: str, name: str, other: str) -> bool:
    """Whether a link's text has each word of `other` that the dead name lacks."""
    return bool(text) and name.count("/") == other.count("/") and words_in(other) <= words_in(f"{name} {text}")
