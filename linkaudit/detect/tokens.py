"""Telling a token from a record's id by its value: by where else the value occurs, whatever its parameter is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from linkaudit.core import urls
from linkaudit.core.secrets import LONG, random_values, without_values
from linkaudit.core.urls.patterns import PARAMETERS, id_values, parts_of, without_ids, without_state
from linkaudit.detect.actions import is_signature

_NAME_BEFORE = re.compile(r"[?&;]([^?&;=]*)=[^&;]*$")
# A UUID there names a record, and a title such as Report2024Final can pass for a short random value.
_TOKEN_IN_PATH = re.compile(r"(?!\w{8}(?:-\w{4}){3}-\w{12}$).{16,}|[\da-f]+")
_MIN_TITLES = 3  # a button may have two texts
_REMEMBERED = 200_000  # values. Past it they are forgotten, and each page is still evidence for its own links


class _Use(NamedTuple):
    """One random value in one link."""

    url: str
    value: str
    name: str | None  # of its parameter, and None in the path
    rest: str  # what else identifies the link's target. In the path, what follows may be a title or a file

    @property
    def describes_a_file(self) -> bool:
        """Files share a folder, a version or a signature."""
        return not self.name or self.name in PARAMETERS["versions"] or is_signature(self.name)

    @property
    def is_beside_an_id(self) -> bool:
        parts = parts_of(without_state(self.rest))
        return any(part.has_id and part.name not in PARAMETERS["paging"] for part in parts)


def _uses_in(url: str) -> Iterable[_Use]:
    for run in random_values(url, len(url) - len(urls.path_and_query(url))):
        before, after = url[: run.start()], url[run.end() :]
        if "?" in before:
            name = _NAME_BEFORE.search(before)
            yield _Use(url, run[0], name[1].lower() if name else "", f"{before}*{after}")
        elif not run[0].isdigit():
            yield _Use(url, run[0], None, before)


def is_versioned_file(url: str) -> bool:
    """True if its random values only say which file it is."""
    return urls.names_a_file(url) and all(use.describes_a_file for use in _uses_in(url))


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
        hidden = {run[0] for value in hidden_values for run in random_values(value)} - self._record_ids
        by_value = defaultdict[str, list[_Use]](list)
        for use in uses:
            is_exempt = use.name in PARAMETERS["cursors"] or (urls.is_download(use.url) and use.describes_a_file)
            if not (is_exempt or use.value in self._record_ids):
                by_value[use.value].append(use)
        names = Counter(use.name for group in by_value.values() for use in group if use.name)
        self._tokens.update(value for value, group in by_value.items() if _is_token(group, value in hidden, names))
        self._tokens.update(value for value in hidden if not (value in by_value or value.isdigit()))


def _record_ids_in(own_url: str, uses: list[_Use], texts: Mapping[str, str]) -> Iterator[str]:
    """Links that differ only in a random value lead to different records, unless they are one button shown twice."""
    alike, lists = defaultdict[str, list[_Use]](list), defaultdict[str, list[_Use]](list)
    for use in uses:
        alike[use.rest].append(use)
        lists[without_ids(use.rest)].append(use)
    yield from (use.value for use in uses if use.name in ("id", "uid", "uuid", "guid"))
    for own in _uses_in(own_url):
        yield from (use.value for use in (own, *alike.get(own.rest, ())))
    for group in alike.values():
        values = {use.value for use in group}
        if len(values) > 1 and (len({texts[use.url] for use in group}) > 1 or not group[0].is_beside_an_id):
            yield from values
    for group in lists.values():  # each has a title and a value of its own, whatever other ids they have
        titles = {re.sub(r"\d", "", texts[use.url]) for use in group}
        if len(titles) == len({use.value for use in group}) == len(group) >= _MIN_TITLES:
            yield from (use.value for use in group)


def _is_token(uses: list[_Use], is_hidden: bool, names: Counter[str]) -> bool:
    """For the uses of one value. It is not what names the target if it recurs, or if another id does."""
    value = uses[0].value
    recurs = len({without_state(use.rest) for use in uses}) > 1
    own = [use for use in uses if use.name or _TOKEN_IN_PATH.fullmatch(value)]
    own = [use for use in own if not (urls.is_download(use.url) or is_signature(use.name or ""))]
    is_beside_an_id = any(use.is_beside_an_id for use in own)
    # What reads like an id needs both signs. A short number that recurs may be a time.
    if value.isdigit() or any(use.name.endswith(("_id", "-id")) for use in uses if use.name):
        return is_beside_an_id and (is_hidden or (recurs and not (value.isdigit() and len(value) < LONG)))
    # In a path, a record that holds others has a link of its own too.
    only_leads_to_ids = len(own) > 1 and all(not use.name and id_values(use.url.replace(value, "")) for use in own)
    return is_hidden or recurs or is_beside_an_id or only_leads_to_ids or any(names[use.name or ""] > 1 for use in own)
