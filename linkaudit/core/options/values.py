"""Option values, read alike from the command line, from `-a` and from TOML."""

from __future__ import annotations

import os
import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from linkaudit.core.errors import UsageError
from linkaudit.core.models import Verdict

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_DURATION_PART = rf"{_NUMBER}\s*(ms|[smhd]|$)\s*"
_HEADER = re.compile(r"\s*[!#$%&'*+.^_`|~0-9A-Za-z-]+\s*:")
_QUOTES_HINT = "in TOML, put text that has backslashes in 'single quotes'"
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _entries(value: Any) -> Any:
    """`-a` gives a list as one string, with a newline between entries."""
    if isinstance(value, str):
        return [entry for entry in value.splitlines() if entry.strip()]
    return [value] if isinstance(value, os.PathLike) else value


def _pattern(text: str) -> str:
    if not text:
        raise ValueError("an empty regular expression would match every URL")
    if "\b" in text:
        raise ValueError(f"{text!r} holds a backspace; {_QUOTES_HINT}")
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None
    return text


def seconds_in(text: str) -> float:
    text = text.strip().lower()
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        raise ValueError(f"{text!r} is not a duration such as 90, 45s, 30m, 2h or 1d")
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text))


def _duration(text: str) -> str:
    if not seconds_in(text):
        raise ValueError("must be longer than zero")
    return text


def delay_range(text: str) -> tuple[float, float]:
    match = re.fullmatch(rf"\s*{_NUMBER}s?\s*(?:[-–]\s*{_NUMBER}s?\s*)?", text)
    if match is None or float(match[1]) > float(match[2] or match[1]):
        raise ValueError(f"{text!r} is neither seconds such as 0.5 nor a range such as 1-2.5")
    return float(match[1]), float(match[2] or match[1])


def _delay(text: str) -> str:
    delay_range(text)
    return text


def _number_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def with_variables(text: str, owner: str) -> str:
    def fill(variable: re.Match[str]) -> str:
        if not os.environ.get(variable[1]):
            raise UsageError(f"{owner} needs the environment variable {variable[1]}, which is not set")
        return os.environ[variable[1]].strip()

    return _VARIABLE.sub(fill, text)


def header_pair(text: str) -> tuple[str, str]:
    """Name and value, with each `${VARIABLE}` filled in. No message shows the value: it may be a secret."""
    name, _, value = (part.strip() for part in text.partition(":"))
    value = with_variables(value, f"the header {name}")
    if not value.replace("\t", " ").isprintable():
        raise UsageError(f"the header {name} holds a control character")
    return name, value


def _header(text: str) -> str:
    if not _HEADER.match(text):
        raise ValueError("a header is written 'Name: value'")
    return text


def allowance(text: str, targets: int) -> int:
    match = re.fullmatch(rf"\s*(?:(\d+)|{_NUMBER}\s*%)\s*", text)
    if match is None:
        raise ValueError(f"{text!r} is neither a count such as 5 nor a percentage such as 2.5%")
    return int(match[1] or Decimal(match[2]) * targets / 100)


def _allowance(text: str) -> str:
    allowance(text, 0)
    return text


def _header_entries(value: Any) -> Any:
    return [f"{name}: {text}" for name, text in value.items()] if isinstance(value, dict) else _entries(value)


def verdicts_in(text: str) -> frozenset[Verdict]:
    names = re.findall(r"[^\s,;]+", text.lower())
    known = [verdict.value for verdict in Verdict]
    if not names or not set(names) <= {*known, "all"}:
        raise ValueError(f"{text!r} is not 'all' or a list of {', '.join(known)}")
    return frozenset(Verdict) if "all" in names else frozenset(map(Verdict, names))


def _verdicts(value: Any) -> Any:
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    verdicts_in(text)
    return text


def _choice(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _path(value: Any) -> Any:
    """No shell expands `~` in a TOML file or in `-a db=~/site.db`."""
    if isinstance(value, str) and re.search(r"[\x00-\x1f]", value):
        raise ValueError(f"it holds a control character; {_QUOTES_HINT}")
    return os.path.expanduser(value) if isinstance(value, str | os.PathLike) else value  # noqa: PTH111


AnyCase = BeforeValidator(_choice)
Location = Annotated[str, BeforeValidator(_path)]
Locations = Annotated[list[Location], BeforeValidator(_entries)]
Entries = Annotated[list[str], BeforeValidator(_entries)]
Pattern = Annotated[str, AfterValidator(_pattern)]
Patterns = Annotated[list[Pattern], BeforeValidator(_entries)]
Headers = Annotated[list[Annotated[str, AfterValidator(_header)]], BeforeValidator(_header_entries)]
Duration = Annotated[str, BeforeValidator(_number_as_text), AfterValidator(_duration)]
Delay = Annotated[str, BeforeValidator(_number_as_text), AfterValidator(_delay)]
Allowance = Annotated[str, BeforeValidator(_number_as_text), AfterValidator(_allowance)]
Verdicts = Annotated[str, BeforeValidator(_verdicts)]
