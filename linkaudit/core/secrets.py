"""Random values, and the values of cookies and headers that must reach no report."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from urllib.parse import quote, unquote

from linkaudit.core.urls.patterns import PARAMETERS

REDACTED = "~redacted~"
URL_WITH_TOKEN_KEY = "linkaudit_url_with_token"  # in a request's meta: what is sent in place of its redacted URL
LONG = 16  # characters. No word, and hardly any id that counts records, has as many

# An escape is matched first, so that a value is found in a URL that is nested in another.
_RUN = re.compile(r"%(?:25)*[\dA-Fa-f]{2}|([A-Za-z\d][\w-]{6,}[A-Za-z\d])", re.A)
_PIECE = re.compile(r"[A-Za-z\d]{8,}")
_HEX = re.compile(r"(?=\d*[a-f])[\da-f]+", re.I)
_CHANGE = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")
_NUMBER = re.compile(r"\d{9,}")  # a shorter one may be a date
_VALUES_KEPT = 256  # a site may send a new cookie with every response


@lru_cache(maxsize=4096)
def looks_random(text: str) -> bool:
    """Names such as `TaskFileViewController` and `Report2024` seldom change between digits, capitals and letters."""
    for piece in _PIECE.findall(text):
        changes = len(_CHANGE.findall(piece))
        if _HEX.fullmatch(piece) or (
            5 * changes >= len(piece) and re.search("[A-Z]{2}", piece)
            if piece.isalpha()
            else changes >= max(2, len(piece) / 8)
        ):
            return True
    return False


def is_long_and_random(text: str) -> bool:
    return len(text) >= LONG and text.isalnum() and looks_random(text)


def random_values(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    """With long numbers, which may be random too."""
    return (run for run in _RUN.finditer(text, start) if run[1] and (looks_random(run[1]) or _NUMBER.fullmatch(run[1])))


def without_values(text: str, values: Container[str]) -> str:
    """For what `random_values` found."""
    return _RUN.sub(lambda run: REDACTED if run[0] in values else run[0], text)


class Secrets:
    def __init__(self) -> None:
        self._cookie_names: dict[str, str] = {}  # by value, oldest first
        self._secret: set[str] = set()
        self._given: set[str] = set()  # by the user

    def __bool__(self) -> bool:
        return bool(self._cookie_names)

    def add(self, name: str, value: str, *, is_secret: bool, is_given: bool = False) -> None:
        """A visitor's cookie is no secret, but its session id is still left out of URLs."""
        name, value = name.strip().lower(), value.strip().strip('"')
        is_session = name in PARAMETERS["session"] and bool(value)
        is_long = len(value) >= LONG and (is_session or (is_secret and value.isalnum()))  # "member" is in real links
        is_distinct = is_long or looks_random(unquote(value))
        if not (is_session or is_distinct):
            return
        parts = (run[0] for run in random_values(value) if len(run[0]) >= LONG)  # as in "17_key" or "id.signature"
        for spelling in {value, unquote(value), quote(unquote(value), safe=""), *parts}:
            self._cookie_names.pop(spelling, None)
            self._cookie_names[spelling] = name
            self._secret.update([spelling] * (is_secret and is_distinct))
            self._given.update([spelling] * is_given)
        while len(self._cookie_names) > _VALUES_KEPT + len(self._given):
            oldest = next(one for one in self._cookie_names if one not in self._given)
            del self._cookie_names[oldest]
            self._secret.discard(oldest)

    def redacted(self, text: str) -> str:
        """The cookie carries the session, so its id is removed from a URL. Any other use of a secret is marked."""
        for value in sorted(filter(text.__contains__, self._cookie_names), key=len, reverse=True):
            text = _without_session_id(text, self._cookie_names[value], value)
            text = text.replace(value, REDACTED) if value in self._secret else text
        return text


def _without_session_id(text: str, cookie_name: str, value: str) -> str:
    def remove(pair: re.Match[str]) -> str:
        before, name, after = pair[1], pair[2].lower(), pair[3] or ""
        # A cookie that is repeated under another name, or is named as a token, may authorize an action.
        if name not in PARAMETERS["session"] and (name != cookie_name or re.search("[cx]srf|token|nonce", name)):
            return pair[0]
        return before if before == "?" and after else after

    return re.sub(rf"([?&;])([\w.-]+)={re.escape(value)}(?![\w%.-])([&;])?", remove, text)
