"""Option values, parsed the same way from the command line, from `-a` and from TOML."""

import json
import os
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    model_validator,
)

from linkaudit.core.errors import UsageError
from linkaudit.core.models import Verdict

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_DURATION_PART = rf"{_NUMBER}\s*(ms|[smhd]|$)\s*"
_HEADER = re.compile(r"\s*[!#$%&'*+.^_`|~0-9A-Za-z-]+\s*:")
_QUOTES_HINT = "in TOML, put text that has backslashes in 'single quotes'"
_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Table(BaseModel):
    """The options, or one of the tables among them."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, values: Any) -> Any:
        return cls.without_empty(values) if isinstance(values, Mapping) else values

    @classmethod
    def without_empty(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """An empty value counts as not given. An unknown name is kept, so that it is refused."""
        return {name: value for name, value in values.items() if name not in cls.model_fields or not _is_empty(value)}


def _is_empty(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in ([], {})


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
    return [value] if isinstance(value, os.PathLike) else value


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


def _duration(value: Any) -> TimeSpan:
    text = str(value).strip().lower()
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        raise ValueError(f"{text!r} is not a duration such as 90, 45s, 30m, 2h or 1d")
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text))
    if not seconds:
        raise ValueError("must be longer than zero")
    return TimeSpan(text, seconds)


def _delay(value: Any) -> tuple[float, float]:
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


def _allowance(value: Any) -> Allowance:
    match = re.fullmatch(rf"\s*(?:(\d+)|{_NUMBER}\s*%)\s*", str(value))
    if match is None:
        raise ValueError(f"{str(value)!r} is neither a count such as 5 nor a percentage such as 2.5%")
    return Allowance(Decimal(match[1] or match[2]), is_percentage=not match[1])


def _names(value: Any) -> tuple[str, set[str]]:
    """A list as text, and its words."""
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return text, set(re.findall(r"[^\s,;]+", text.lower()))


def _verdicts(value: Any) -> frozenset[Verdict]:
    text, names = _names(value)
    if not names or not names <= {*Verdict, "all"}:
        raise ValueError(f"{text!r} is not 'all' or a list of {', '.join(Verdict)}")
    return frozenset(Verdict) if "all" in names else frozenset(map(Verdict, names))


def _fail_on(value: Any) -> frozenset[str]:
    text, names = _names(value)
    if not names or not names <= {"all", "site", "new"} or {"all", "site"} <= names:
        raise ValueError(f"{text!r} is not all, site, new or site,new")
    return frozenset(names)


def _path(value: Any) -> Any:
    """No shell expands `~` in a TOML file or in `-a db=~/site.db`."""
    if isinstance(value, str) and re.search(r"[\x00-\x1f]", value):
        raise ValueError(f"it contains a control character; {_QUOTES_HINT}")
    return os.path.expanduser(value) if isinstance(value, str | os.PathLike) else value  # noqa: PTH111


# The serializers are for the options that an audit stores.
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Location = Annotated[str, BeforeValidator(_path)]
Locations = Annotated[list[Location], BeforeValidator(entries)]
Entries = Annotated[list[str], BeforeValidator(entries)]
Pattern = Annotated[re.Pattern[str], PlainValidator(compiled_pattern), PlainSerializer(lambda value: value.pattern)]
Patterns = Annotated[list[Pattern], BeforeValidator(entries)]
Headers = Annotated[list[Annotated[Header, PlainValidator(_header)]], BeforeValidator(_header_entries)]
Duration = Annotated[TimeSpan, PlainValidator(_duration)]
_DelayText = PlainSerializer(lambda pair: f"{pair[0]:f}-{pair[1]:f}")
DelayRange = Annotated[tuple[float, float], PlainValidator(_delay), _DelayText]
MaxBroken = Annotated[Allowance, PlainValidator(_allowance)]
_NamesText = PlainSerializer(lambda value: ",".join(sorted(value)))
Verdicts = Annotated[frozenset[Verdict], PlainValidator(_verdicts), _NamesText]
FailOn = Annotated[frozenset[str], PlainValidator(_fail_on), _NamesText]
# `--notify "$URL"` gives an empty entry where the variable is not set.
NotifyUrls = Annotated[Entries, AfterValidator(lambda texts: [text.strip() for text in texts if text.strip()])]
FromJson = BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)
