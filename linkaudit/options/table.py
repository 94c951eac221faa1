"""The base of the options and of the tables among them: a dataclass in which each field has a parser."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from linkaudit.core.errors import UsageError

T = TypeVar("T")


class Key(NamedTuple):
    parse: Callable[[Any], Any]  # raises ValueError
    default: Any  # as a user would write it
    aliases: tuple[str, ...]
    is_secret: bool


def key(parse: Callable[[Any], T], default: Any = MISSING, aliases: tuple[str, ...] = (), is_secret: bool = False) -> T:
    """Declares a field. One with no default is required."""
    declared: T = field(repr=not is_secret, metadata={Key: Key(parse, default, aliases, is_secret)})
    return declared


def keys_of(table: type["Table"]) -> dict[str, Key]:
    return {one.name: one.metadata[Key] for one in fields(table) if one.metadata}


@contextmanager
def within(place: object) -> Iterator[None]:
    """Names the file or the table in the message of a `UsageError`."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None


@dataclass(frozen=True)
class Table:
    advice: ClassVar[str] = ""  # for a key that is like none of its own
    given: frozenset[str] = field(compare=False, repr=False)  # the names that were given a value

    @classmethod
    def without_empty(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """An empty value counts as not given. An unknown name is kept, so that it is refused."""
        keys = keys_of(cls)
        return {name: value for name, value in values.items() if name not in keys or not _is_empty(value)}

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        keys, given = keys_of(cls), dict[str, Any]()
        by_alias = {alias: name for name, one in keys.items() for alias in (name, *one.aliases)}
        for alias, value in values.items():
            if alias not in by_alias:
                near = difflib.get_close_matches(str(alias), keys, 1)
                raise UsageError(f"unknown option {alias}" + (f"; did you mean {near[0]}?" if near else cls.advice))
            if by_alias[alias] in given:
                raise UsageError(f"the option {by_alias[alias]} is given twice, in two spellings")
            if not _is_empty(value):
                given[by_alias[alias]] = value
        parsed = {name: _parsed(name, one, given.get(name, one.default)) for name, one in keys.items()}
        return cls(given=frozenset(given), **parsed)


def _is_empty(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def _parsed(name: str, key: Key, value: Any) -> Any:
    if value is MISSING:
        raise UsageError(f"{name} is missing")
    try:
        return None if value is None else key.parse(value)
    except ValueError as error:
        raise UsageError(f"invalid {name}: {error}") from None
