"""Telling a token from a record's id by its value: by where else the value occurs, whatever its parameter is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from linkaudit.core import urls
from linkaudit.core.secrets import random_values, without_values
from linkaudit.core.urls.patterns import PARAMETERS, parts_of, without_ids, without_state
from linkaudit.detect.actions import is_signature

_ID_NAME = re.compile(r"(?:u?u|gu)?id|.*[_-]id", re.I)
_NAME_BEFORE = re.compile(r"[?&;]([^?&;=]*)=[^&;]*$")
_TOKEN_IN_PATH = re.compile(r"(?!\w{8}(?:-\w{4}){3}-\w{12}$).{16,}|[\da-f]+")  # a UUID there names a record
_MIN_TITLES = 3  # a button may have two texts
_REMEMBERED = 200_000  # values. Past it they are forgotten, and each page is still evidence for its own links


class _Use(NamedTuple):
    """One random value in one link."""

    url: str
    value: str
    name: str | None  # of its parameter, and None in the path
    rest: str  # what else identifies the link's target. In the path, what follows may be a title or a file


def _uses_in(url: str) -> Iterable[_Use]:
    for run in random_values(url, len(url) - len(urls.path_and_query(url))):
        before, after = url[: run.start()], url[run.end() :]
        if "?" not in before:
            yield _Use(url, run[0], None, before)
        else:
            name = _NAME_BEFORE.search(before)
            yield _Use(url, run[0], name[1].lower() if name else "", f"{before}*{after}")


class TokenFinder:
    def __init__(self) -> None:
        self._tokens: set[str] = set()
        self._record_ids: set[str] = set()

    def redacted(self, text: str) -> str:
        return without_values(text, self._tokens) if self._tokens else text

    def read(self, own_url: str, texts: Mapping[str, str], hidden_values: Iterable[str]) -> None:
        """For a page that was read with the login. `texts` are those of its links that would carry it, by URL."""
        if len(self._tokens) + len(self._record_ids) > _REMEMBERED:
            self._tokens, self._record_ids = set(), set()
        uses = [use for url in texts for use in _uses_in(url)]
        record_ids = set(_record_ids_in(own_url, uses, texts))
        self._record_ids |= record_ids
        self._tokens -= record_ids
        # A cursor marks a place in a list, and files share a version or a signature.
        uses = [use for use in uses if not (use.value in self._record_ids or use.name in PARAMETERS["cursors"])]
        of_pages = [use for use in uses if not urls.is_download(use.url)]
        of_files = [use for use in uses if urls.is_download(use.url) and not _describes_a_file(use.name)]
        hidden = (run[0] for value in hidden_values for run in random_values(value))
        self._tokens.update(value for value in hidden if value not in self._record_ids)
        self._tokens.update(_recurring(of_pages + of_files), _for_one_link(of_pages))


def _describes_a_file(name: str | None) -> bool:
    return not name or name in PARAMETERS["versions"] or is_signature(name)


def _record_ids_in(own_url: str, uses: list[_Use], texts: Mapping[str, str]) -> Iterator[str]:
    """Links that differ only in a random value lead to different records, unless they are one button shown twice."""
    alike, lists = defaultdict[str, list[_Use]](list), defaultdict[str, list[_Use]](list)
    for use in uses:
        alike[use.rest].append(use)
        lists[without_ids(use.rest)].append(use)
        if use.name and _ID_NAME.fullmatch(use.name) and use.name not in PARAMETERS["session"]:
            yield use.value
    for own in _uses_in(own_url):
        yield from (use.value for use in (own, *alike.get(own.rest, ())))
    for group in alike.values():
        values = {use.value for use in group}
        if len(values) > 1 and (len({texts[use.url] for use in group}) > 1 or not _has_other_id(group[0])):
            yield from values
    for group in lists.values():  # each has a title and a value of its own, whatever other ids they have
        titles = {re.sub(r"\d", "", texts[use.url]) for use in group}
        if len(titles) == len({use.value for use in group}) == len(group) >= _MIN_TITLES:
            yield from (use.value for use in group)


def _has_other_id(use: _Use) -> bool:
    """In the path, only an id before the value counts."""
    rest = without_state(use.rest) if "?" in use.rest else use.rest
    return any(part.has_id and part.name not in PARAMETERS["paging"] for part in parts_of(rest))


def _recurring(uses: list[_Use]) -> Iterator[str]:
    """The values that are in links to different things."""
    things = defaultdict[str, set[str]](set)
    for use in uses:
        things[use.value].add(use.rest if use.name is None else without_state(use.rest))
    return (value for value, targets in things.items() if len(targets) > 1)


def _for_one_link(uses: list[_Use]) -> Iterator[str]:
    """A random value is not what names the target if another id does, or if other addresses have one by that name."""
    # A title in a path, such as Report2024Final, can pass for a short random value.
    uses = [
        use for use in uses if (use.name or _TOKEN_IN_PATH.fullmatch(use.value)) and not is_signature(use.name or "")
    ]
    by_name = Counter(use.name for use in uses if use.name)
    return (use.value for use in uses if by_name[use.name or ""] > 1 or _has_other_id(use))
