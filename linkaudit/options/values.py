"""Option values, parsed the same way from the command line, from `-a` and from TOML."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from typing import Any, Generic, NamedTuple, TypeVar

from linkaudit.core.errors import UsageError
from linkaudit.core.models import Verdict

T = TypeVar("T")

_BOOLEANS = dict.fromkeys("true t yes y on 1".split(), True) | dict.fromkeys("false f no n off 0".split(), False)
_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_DURATION_PART = rf"{_NUMBER}\s*(ms|[smhd]|$)\s*"
_HEADER = re.compile(r"\s*[!#$%&'*+.^_`|~0-9A-Za-z-]+\s*:")
_QUOTES_HINT = "in TOML, put text that has backslashes in 'single quotes'"
_LONGEST_TIMEOUT = 3600
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class TimeSpan(NamedTuple):
    text: str
    seconds: float


class Allowance(NamedTuple):
    """How many broken targets are allowed."""

    number: Decimal
    is_percentage: bool

    def of(self, targets: int) -> int:
        return int(self.number * targets / 100 if self.is_percentage else self.number)


class Header(NamedTuple):
    name: str
    template: str  # may use environment variables; on Scrapyd, those of the node

    def value(self) -> str:
        """The value may be a secret, so errors don't show it."""
        value = with_variables(self.template, f"the header {self.name}")
        if not value.replace("\t", " ").isprintable():
            raise UsageError(f"the header {self.name} contains a control character")
        return value


def with_variables(text: str, owner: str) -> str:
    def fill(variable: re.Match[str]) -> str:
        if not os.environ.get(variable[1]):
            raise UsageError(f"{owner} needs the environment variable {variable[1]}, which is not set")
        return os.environ[variable[1]].strip()

    return _VARIABLE.sub(fill, text)


def entries(value: Any) -> Any:
    """`-a` gives a list as one string, with a newline between entries."""
    if isinstance(value, str):
        return [entry for entry in value.splitlines() if entry.strip()]
    return [value] if isinstance(value, os.PathLike | int) else value


def compiled_pattern(text: Any) -> re.Pattern[str]:
    if not isinstance(text, str):
        raise ValueError("a regular expression is written as text")
    if not text:
        raise ValueError("an empty regular expression would match every URL")
    if "\b" in text:
        raise ValueError(f"{text!r} contains a backspace; {_QUOTES_HINT}")
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None


def duration(value: Any) -> TimeSpan:
    text = str(value).strip().lower()
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        raise ValueError(f"{text!r} is not a duration such as 90, 45s, 30m, 2h or 1d")
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text))
    if not seconds:
        raise ValueError("must be longer than zero")
    return TimeSpan(text, seconds)


def delay(value: Any) -> tuple[float, float]:
    match = re.fullmatch(rf"\s*{_NUMBER}s?\s*(?:[-–]\s*{_NUMBER}s?\s*)?", str(value))
    if match is None or float(match[1]) > float(match[2] or match[1]):
        raise ValueError(f"{str(value)!r} is neither seconds such as 0.5 nor a range such as 1-2.5")
    return float(match[1]), float(match[2] or match[1])


def _header(text: Any) -> Header:
    if not (isinstance(text, str) and _HEADER.match(text)):
        raise ValueError("a header is written 'Name: value'")
    name, _, template = text.partition(":")
    return Header(name.strip(), template.strip())


def _header_entries(value: Any) -> Any:
    return [f"{name}: {text}" for name, text in value.items()] if isinstance(value, dict) else entries(value)


def allowance(value: Any) -> Allowance:
    match = re.fullmatch(rf"\s*(?:(\d+)|{_NUMBER}\s*%)\s*", str(value))
    if match is None:
        raise ValueError(f"{str(value)!r} is neither a count such as 5 nor a percentage such as 2.5%")
    return Allowance(Decimal(match[1] or match[2]), is_percentage=not match[1])


def _words(value: Any, allowed: Iterable[str], expected: str) -> frozenset[str]:
    """For a list, or text with commas. "all" is always allowed."""
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    words = frozenset(re.findall(r"[^\s,;]+", text.lower()))
    if not words or not words <= {*allowed, "all"} or {"all", "site"} <= words:
        raise ValueError(f"{text!r} is not {expected}")
    return words


def verdicts(value: Any) -> frozenset[Verdict]:
    words = _words(value, Verdict, f"'all' or a list of {', '.join(Verdict)}")
    return frozenset(Verdict if "all" in words else map(Verdict, words))


def fail_on(value: Any) -> frozenset[str]:
    return _words(value, ("site", "new"), "all, site, new or site,new")


def string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("it must be text")
    return value


def boolean(value: Any) -> bool:
    if (result := _BOOLEANS.get(str(value).strip().lower())) is None:
        raise ValueError("it must be true or false")
    return result


def integer(least: int, most: int | None = None) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        digits = re.fullmatch(r"\s*\+?(\d{1,18})(?:\.0*)?\s*", str(value))
        if digits is None or not least <= int(digits[1]) <= (most or int(digits[1])):
            bounds = f"from {least} to {most}" if most else f"of {least} or more"
            raise ValueError(f"it must be a whole number {bounds}")
        return int(digits[1])

    return parse


def timeout(value: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 < float(value) <= _LONGEST_TIMEOUT:
            return float(value)
    raise ValueError(f"it must be a number of seconds above 0, up to {_LONGEST_TIMEOUT}")


def one_line(value: Any) -> str:
    if re.search(r"[\x00-\x1f]", string(value)):
        raise ValueError(f"it contains a control character; {_QUOTES_HINT}")
    return string(value)


def location(value: Any) -> str:
    """No shell expands `~` in a TOML file or in `-a db=~/site.db`."""
    return os.path.expanduser(one_line(os.fspath(value) if isinstance(value, os.PathLike) else value))  # noqa: PTH111


class Choice(tuple[str, ...]):
    def __call__(self, value: Any) -> str:
        if (name := str(value).strip().lower()) not in self:
            raise ValueError(f"it must be {', '.join(self[:-1])} or {self[-1]}")
        return name


class ListOf(Generic[T]):
    def __init__(self, parse: Callable[[Any], T], split: Callable[[Any], Any] = entries) -> None:
        self._parse = parse
        self._split = split

    def __call__(self, value: Any) -> list[T]:
        items = self._split(value)
        if isinstance(items, str | bytes | dict) or not isinstance(items, Iterable):
            raise ValueError("it must be a list")
        return list(map(self._parse, items))


def _notify_entries(value: Any) -> Any:
    """`--notify "$URL"` gives an empty entry where the variable is not set."""
    return filter(None, map(str.strip, strings(value)))


strings, locations, patterns = ListOf(string), ListOf(location), ListOf(compiled_pattern)
headers = ListOf(_header, _header_entries)
notify_urls = ListOf(string, _notify_entries)
