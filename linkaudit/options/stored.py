"""The options that an audit keeps in its database, for a resume, a recheck or a report."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

from linkaudit.core.version import __version__
from linkaudit.local.remote import remote_of
from linkaudit.options.credentials import Credentials
from linkaudit.options.ignore_table import UrlMatcher
from linkaudit.options.model import Options, ScopeOptions
from linkaudit.options.start import Start, remaps_in
from linkaudit.options.table import Table, keys_of

SCOPE = tuple(keys_of(ScopeOptions))
_UNLESS_GIVEN = ("rule", "ignore", "show", "keep")


def storable(options: Options, start: Start, credentials: Credentials, salt: str | None) -> dict[str, Any]:
    """No header or password is among them."""
    values = {name: _as_json(getattr(options, name)) for name in (*SCOPE, *_UNLESS_GIVEN)}
    values["repository"], values["own_remap"] = remote_of(start.folder) if start.folder else ([], [])
    return values | {
        "url": str(start.inputs[0]) if start.inputs else start.url,
        "path": [str(path) for path in start.inputs[1:]],
        "root": str(start.folder) if start.is_repository else None,
        "remap": [f"{prefix}={folder}" for prefix, folder in remaps_in(options.remap).items()],
        "sitemap": start.sitemap,
        "base_url": start.home if options.base_url else None,
        "start_urls": start.more,
        "version": __version__,
        "is_recheck": options.recheck,
        "has_login": bool(credentials),
        "credentials": credentials.names(),
        "salt": salt,
        "fingerprint": salt and credentials.fingerprint(salt),
        "user_agent": options.user_agent,
    }


def _as_json(value: Any) -> Any:
    """In a form that is parsed to the same value."""
    match value:
        case Table():
            return {
                name: _as_json(getattr(value, name)) for name, key in keys_of(type(value)).items() if not key.is_secret
            }
        case list():
            return list(map(_as_json, value))
        case re.Pattern(pattern=text) | UrlMatcher(text=text):
            return text
        case (float(least), float(most)):  # a delay
            return f"{least:f}-{most:f}"
        case frozenset():
            return ",".join(sorted(value))
        case date():
            return str(value)
    return value


def with_stored(options: Options, stored: dict[str, Any]) -> Options:
    """The stored audit's scope, and its rules, `ignore`, `show` and `keep` unless others are given."""
    earlier = Options.parse({name: stored[name] for name in keys_of(Options) if name in stored})
    names = [*SCOPE, *(name for name in _UNLESS_GIVEN if name not in options.given)]
    return replace(options, **{name: getattr(earlier, name) for name in names})


def has_same_credential_names(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """The values may differ, as a cookie does after each login. Format 1 kept no names."""
    if "credentials" in one and "credentials" in other:
        return bool(one["credentials"] == other["credentials"])
    return bool(one["has_login"] == other["has_login"])


def has_same_scope(one: dict[str, Any], other: dict[str, Any]) -> bool:
    is_same = all(one[name] == other[name] for name in SCOPE if name in one and name in other)
    return is_same and has_same_credential_names(one, other)
