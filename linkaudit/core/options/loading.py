"""Loads options from arguments and a TOML file. A validation error becomes a one-line `UsageError`."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from linkaudit.core.errors import UsageError, using
from linkaudit.core.folder import text_in
from linkaudit.core.options.ignore import IgnoreEntry
from linkaudit.core.options.login import LoginForm
from linkaudit.core.options.model import Options
from linkaudit.core.options.owners import Owner
from linkaudit.core.options.rules import UrlRule
from linkaudit.core.options.values import compiled_pattern, entries

DEFAULT_CONFIG = Path("linkaudit.toml")
TABLE_LISTS: dict[str, type[BaseModel]] = {"rule": UrlRule, "ignore": IgnoreEntry, "owner": Owner}


def load_options(arguments: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Options:
    """Arguments override the file, and the file overrides `defaults`."""
    given = {name: value for name, value in normal_keys(arguments).items() if value is not None and value != ""}
    given = _with_paths(given)
    from_file: dict[str, Any] = {}
    if "config" in given or DEFAULT_CONFIG.is_file():
        path = Path(validated({"config": given.get("config")}).config or DEFAULT_CONFIG)
        from_file = _with_paths(Options.without_empty(normal_keys(read_toml(path))))
        if "url" in given:
            from_file.pop("path", None)
        if "on" in given:  # a report of some pages must not replace those of the whole site
            from_file = {name: value for name, value in from_file.items() if not name.endswith("_out")}
        if "verbose" in given:
            from_file.pop("quiet", None)
        validated({name: value for name, value in from_file.items() if name not in given}, f"{path}: ")
    options = validated({**(defaults or {}), **from_file, **given})
    patterns = [pattern for name in options.exclude_file for pattern in _patterns_in(name)]
    return options.model_copy(update={"exclude": options.exclude + patterns}) if patterns else options


def _with_paths(values: dict[str, Any]) -> dict[str, Any]:
    """`url` may be a list of files and folders."""
    urls, paths = entries(values.get("url")), entries(values.get("path", []))
    if urls is None:
        urls, paths = paths, []
    if not (urls and isinstance(urls, list | tuple) and isinstance(paths, list | tuple)):
        return values
    rest = {name: value for name, value in values.items() if name != "path"}
    return rest | {"url": urls[0]} | ({"path": more} if (more := [*urls[1:], *paths]) else {})


def _patterns_in(name: str) -> Iterator[re.Pattern[str]]:
    with using(name):
        lines = text_in(Path(name)).splitlines()
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            try:
                yield compiled_pattern(line)
            except ValueError as error:
                raise UsageError(f"{name}, line {number}: {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with using(str(path)):
            return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        hint = "; put a regex or a Windows path in 'single quotes'" if "Unescaped" in str(error) else ""
        raise UsageError(f"{path} is not valid TOML: {error}{hint}") from None


def normal_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """`Max-Pages` is `max_pages`, in lists of tables too."""
    result: dict[str, Any] = {}
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        name = name.removesuffix("s") if name.removesuffix("s") in TABLE_LISTS else name
        if name in result:
            raise UsageError(f"the option {name} is given twice, in two spellings")
        if name in TABLE_LISTS and isinstance(value, list):
            value = [normal_keys(one) if isinstance(one, dict) else one for one in value]
        result[name] = value
    return result


def validated(values: Mapping[str, Any], where: str = "") -> Options:
    try:
        return Options.model_validate(values)
    except ValidationError as error:
        raise UsageError(where + _error_message(min(error.errors(), key=_is_missing))) from None


def _is_missing(error: ErrorDetails) -> bool:
    """A misspelled key is also a missing one, and is the better of the two to report."""
    return error["type"] == "missing"


def _with_article(name: str, written: str | None = None) -> str:
    return f"{'an' if name[0] in 'aeiou' else 'a'} {written or name}"


def _error_message(error: ErrorDetails) -> str:
    location = error["loc"]
    table: type[BaseModel] = Options
    name, prefix, heading = str(location[0]), "", ""
    if name in TABLE_LISTS and len(location) > 2:
        prefix, heading = f"{name} {int(location[1]) + 1}: ", f"the first [[{name}]]"
        table, name = TABLE_LISTS[name], str(location[2])
    elif name == "login" and len(location) > 1:
        table, name, prefix, heading = LoginForm, str(location[1]), "login: ", "[login]"
    if error["type"] == "extra_forbidden":
        if heading and name in Options.model_fields:
            return f"{prefix}{name} is not part of {_with_article(str(location[0]))}; move it above {heading}"
        near = difflib.get_close_matches(name, table.model_fields, 1)
        advice = '; the form\'s fields go in fields = { name = "value" }' if table is LoginForm else ""
        return f"{prefix}unknown option {name}" + (f"; did you mean {near[0]}?" if near else advice)
    if name in TABLE_LISTS and not heading:
        return f"{name}: write each one as {_with_article(name, f'[[{name}]]')} table in the TOML file"
    if error["type"] == "missing" and table in (IgnoreEntry, Owner):
        return f"{prefix}{name} is missing"
    if location == ("login",):
        return "login: write it as a [login] table in the TOML file, or as a JSON object"
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] != "value_error":
        message = message[0].lower() + message[1:]
    return f"{prefix}invalid {name}: {message}"
