"""Telling a token from a record's id by its value: by where else the value occurs, whatever its parameter is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from linkaudit.core import urls
from linkaudit.core.patterns import PARAMETERS, parts_of, without_state
from linkaudit.core.secrets import random_values, without_values

_ID_NAME = re.compile(r"(?:u?u|gu)?id|.*[_-]id", re.I)
_NAME_BEFORE = re.compile(r"[?&;]([^?&;=]*)=[^&;]*$")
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

    def find(self, own_url: str, link_urls: Iterable[str], hidden_values: Iterable[str]) -> set[str]:
        """For a page that was read with the login, and its links that would carry it.

        Returns the links that have a random value of their own, which may be a token for that link alone.
        """
        if len(self._tokens) + len(self._record_ids) > _REMEMBERED:
            self._tokens, self._record_ids = set(), set()
        uses = [use for url in link_urls for use in _uses_in(url)]
        record_ids = set(_record_ids_in(own_url, uses))
        self._record_ids |= record_ids
        self._tokens -= record_ids
        uses = [use for use in uses if use.value not in self._record_ids]
        targets = defaultdict[str, set[str]](set)
        for use in uses:
            if not urls.is_download(use.url):  # files share a version or a signature
                targets[use.value].add(without_state(use.rest) if use.name is not None else use.rest)
        self._tokens.update(value for value, things in targets.items() if len(things) > 1)
        hidden = (run[0] for value in hidden_values for run in random_values(value))
        self._tokens.update(value for value in hidden if value not in self._record_ids)
        return _with_own_tokens(uses)


def _record_ids_in(own_url: str, uses: list[_Use]) -> Iterable[str]:
    """Links that differ only in a random value lead to different records."""
    values = defaultdict[str, set[str]](set)
    for use in uses:
        values[use.rest].add(use.value)
    for own in _uses_in(own_url):
        yield own.value
        yield from values[own.rest]
    for use in uses:
        is_named = use.name and _ID_NAME.fullmatch(use.name) and use.name not in PARAMETERS["session"]
        if is_named or len(values[use.rest]) > 1:
            yield use.value


def _with_own_tokens(uses: list[_Use]) -> set[str]:
    """A random value is not what names the target if another id does, or if other addresses have one too."""
    uses = [use for use in uses if use.name is not None and use.name not in PARAMETERS["cursors"]]
    by_name = Counter(use.name for use in uses)
    return {
        use.url
        for use in uses
        if not urls.is_download(use.url)
        and (by_name[use.name] > 1 or any(part.has_id and use.value not in part.value for part in parts_of(use.url)))
    }
