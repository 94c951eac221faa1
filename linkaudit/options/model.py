"""The options, as one model. data/help.toml describes each."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from linkaudit.core.errors import UsageError
from linkaudit.core.models import Verdict
from linkaudit.core.version import __version__
from linkaudit.options import values
from linkaudit.options.ignore_table import IgnoreEntry
from linkaudit.options.table import Table, key, keys_of, within
from linkaudit.options.tables import LoginForm, Owner, UrlRule
from linkaudit.options.values import Choice, boolean, integer, location, locations, patterns, string, strings

T = TypeVar("T", bound=Table)
USER_AGENT = f"Mozilla/5.0 (compatible; linkaudit/{__version__}; link checker)"
Patterns = list[re.Pattern[str]]


def _nested(table: type[T], given: Mapping[str, Any], place: str) -> T:
    with within(place):
        if misplaced := [name for name in given if name in keys_of(Options) and name not in keys_of(table)]:
            raise UsageError(f"{misplaced[0]} is not part of this table; move it above the file's first table")
        return table.parse(given)


def _tables(table: type[T], name: str, value: Any) -> list[T]:
    """`-a` gives tables as JSON."""
    tables = json.loads(value) if isinstance(value, str) else value
    if not (isinstance(tables, list | tuple) and all(isinstance(one, Mapping) for one in tables)):
        raise ValueError(f"write each one under [[{name}]] in the TOML file")
    return [_nested(table, one, f"{name} {number}") for number, one in enumerate(tables, 1)]


def _login(value: Any) -> LoginForm:
    if not isinstance(form := json.loads(value) if isinstance(value, str) else value, Mapping):
        raise ValueError("write it under [login] in the TOML file, or as a JSON object")
    return _nested(LoginForm, form, "login")


@dataclass(frozen=True)
class ScopeOptions(Table):
    """What to audit."""

    url: str | None = key(location, None)
    path: list[str] = key(locations, [])
    base_url: str | None = key(string, None)
    sitemap: str | None = key(string, None)
    urls: list[str] = key(locations, [])
    alias: list[str] = key(strings, [])
    skip_external: bool = key(boolean, False)
    subdomains: bool = key(boolean, False)
    include: Patterns = key(patterns, [])
    exclude: Patterns = key(patterns, [])
    exclude_file: list[str] = key(locations, [])
    exclude_path: list[str] = key(locations, [])
    remap: list[str] = key(strings, [])
    forbid: Patterns = key(patterns, [])
    read: Patterns = key(patterns, [])
    read_all: bool = key(boolean, False)
    max_pages: int | None = key(integer(1), None)
    max_depth: int | None = key(integer(0), None)
    ignore_robots: bool = key(boolean, False)
    soft_404: str = key(Choice(("all", "site", "off")), "all")
    allow_private: bool = key(boolean, False)
    render: str = key(Choice(("off", "auto", "all")), "off")
    pdf: bool = key(boolean, False)


@dataclass(frozen=True)
class Options(ScopeOptions):
    """Everything that `linkaudit`, `scrapy crawl -a` and linkaudit.toml accept."""

    timeout: float = key(values.timeout, 15)
    retries: int = key(integer(0, 20), 2)
    max_time: values.TimeSpan | None = key(values.duration, None)
    concurrency: int = key(integer(1, 256), 8)
    delay: tuple[float, float] = key(values.delay, "0")
    header: list[values.Header] = key(values.headers, [], is_secret=True)
    cookies: str | None = key(location, None)
    user_agent: str = key(values.one_line, USER_AGENT)
    ca_file: str | None = key(location, None)

    show: frozenset[Verdict] = key(values.verdicts, "broken,unverified")
    on: Patterns = key(patterns, [])
    json_out: str | None = key(location, None)
    jsonl_out: str | None = key(location, None)
    csv_out: str | None = key(location, None)
    html_out: str | None = key(location, None)
    junit_out: str | None = key(location, None)
    markdown_out: str | None = key(location, None)
    summary_out: str | None = key(location, None)
    pages_out: str | None = key(location, None)
    verbose: bool = key(boolean, False)
    quiet: bool = key(boolean, False)

    source: str | None = key(location, None)
    fix: bool = key(boolean, False)
    diff: bool = key(boolean, False)
    unsafe_fixes: bool = key(boolean, False)
    fix_redirects: bool = key(boolean, False)

    max_broken: values.Allowance = key(values.allowance, "0")
    fail_on: frozenset[str] = key(values.fail_on, "all")
    baseline: str | None = key(location, None)
    since: str | None = key(string, None)

    notify: list[str] = key(values.notify_urls, [], is_secret=True)
    report_url: str | None = key(string, None)

    config: str | None = key(location, None)
    db: str | None = key(location, None)
    resume: bool | None = key(boolean, None)
    recheck: bool = key(boolean, False)
    recheck_url: str | None = key(string, None)
    allow_shrink: bool = key(boolean, False)
    keep: int = key(integer(2), 30)
    cache_external: values.TimeSpan | None = key(values.duration, None)

    rule: list[UrlRule] = key(partial(_tables, UrlRule, "rule"), [])
    ignore: list[IgnoreEntry] = key(partial(_tables, IgnoreEntry, "ignore"), [])
    owner: list[Owner] = key(partial(_tables, Owner, "owner"), [])
    login: LoginForm | None = key(_login, None)

    @property
    def has_alerts(self) -> bool:
        return bool(self.notify or self.owner)
