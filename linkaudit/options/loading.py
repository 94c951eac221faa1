"""Loads options from arguments and a TOML file. A validation error becomes a one-line `UsageError`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from linkaudit.core.errors import UsageError, using
from linkaudit.local.folder import text_in
from linkaudit.options.model import Options
from linkaudit.options.table import within
from linkaudit.options.values import compiled_pattern, entries

DEFAULT_CONFIG = Path("linkaudit.toml")
TABLE_LISTS = ("rule", "ignore", "owner")


def load_options(arguments: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Options:
    """Arguments override the file, and the file overrides `defaults`."""
    given = {name: value for name, value in normal_keys(arguments).items() if value is not None and value != ""}
    given = _with_paths(given)
    from_file: dict[str, Any] = {}
    if "config" in given or DEFAULT_CONFIG.is_file():
        path = Path(Options.parse({"config": given.get("config")}).config or DEFAULT_CONFIG)
        from_file = _with_paths(Options.without_empty(normal_keys(read_toml(path))))
        if "url" in given:
            from_file.pop("path", None)
        if given.keys() & {"on", "recheck_url"}:  # a part of the site replaces no report, and sends no alert
            for_whole_site = ("_out", "notify", "owner")
            from_file = {name: value for name, value in from_file.items() if not name.endswith(for_whole_site)}
        if "verbose" in given:
            from_file.pop("quiet", None)
        with within(path):
            Options.parse({name: value for name, value in from_file.items() if name not in given})
    options = Options.parse({**(defaults or {}), **from_file, **given})
    patterns = [pattern for name in options.exclude_file for pattern in _patterns_in(name)]
    return replace(options, exclude=options.exclude + patterns, recheck=options.recheck or bool(options.recheck_url))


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
