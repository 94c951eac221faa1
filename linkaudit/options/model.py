"""The options, as one model. Each description is the option's line in `--help` and docs/reference/options.md."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from linkaudit.core.models import Verdict
from linkaudit.core.version import __version__
from linkaudit.options import values
from linkaudit.options.ignore_table import IgnoreEntry
from linkaudit.options.table import Table, TableError, UnknownKeyError, from_json, key, keys_of
from linkaudit.options.tables import LoginForm, Owner, UrlRule
from linkaudit.options.values import (
    Allowance,
    Choice,
    Header,
    TimeSpan,
    boolean,
    integer,
    location,
    locations,
    patterns,
    string,
    strings,
)

T = TypeVar("T", bound=Table)

USER_AGENT = f"Mozilla/5.0 (compatible; linkaudit/{__version__}; link checker)"

Patterns = list[re.Pattern[str]]


@dataclass(frozen=True)
class ScopeOptions(Table):
    """What to audit"""

    url: str | None = key(location, None, "Where to start: a URL, a bare host name (https), a folder or a file.")
    path: list[str] = key(locations, [], "Another file or folder to read with the first.")
    base_url: str | None = key(string, None, "A folder's public address. Links under it are read from the folder.")
    sitemap: str | None = key(string, None, "A sitemap, sitemap index or robots.txt URL whose entries are audited.")
    urls: list[str] = key(
        locations, [], "A file of more URLs to audit: a list, a sitemap, a CSV, or a linkaudit report or db."
    )
    alias: list[str] = key(strings, [], "An origin whose links and sitemap entries are checked on the site instead.")
    skip_external: bool = key(boolean, False, "Send no request off the site, not even by a redirect.")
    subdomains: bool = key(boolean, False, "Count subdomains as part of the site.")
    include: Patterns = key(patterns, [], "Read only pages that match a regex. Links to others are still checked.")
    exclude: Patterns = key(patterns, [], "Never request a URL that matches a regex.")
    exclude_file: list[str] = key(locations, [], "A file of such regexes, one on each line, such as a .lycheeignore.")
    exclude_path: list[str] = key(locations, [], "Don't read files that match a glob. Links to them are still checked.")
    remap: list[str] = key(strings, [], "Check the links under a URL prefix against the files in a folder.")
    forbid: Patterns = key(patterns, [], "Call a link or redirect that matches a regex broken, and never request it.")
    read: Patterns = key(patterns, [], "Read pages that match a regex even if they seem not to be content.")
    read_all: bool = key(boolean, False, "Read every page: histories, toolbars, sort orders and the like too.")
    max_pages: int | None = key(integer(1), None, "Read this many pages, breadth first.")
    max_depth: int | None = key(integer(0), None, "Read pages up to this many clicks from the start.")
    ignore_robots: bool = key(boolean, False, "Read what robots.txt disallows, and ignore its Crawl-delay.")
    soft_404: str = key(Choice(("all", "site", "off")), "all", "Where to look for error pages that return 200.")
    allow_private: bool = key(boolean, False, "Let a public site's links reach loopback and private addresses.")
    render: str = key(
        Choice(("off", "auto", "all")),
        "off",
        "Run scripts in Chromium: for pages that are empty without them, or for all.",
    )
    pdf: bool = key(boolean, False, "Check the links in the site's PDFs, and the pages that links to them name.")


@dataclass(frozen=True)
class RequestOptions(Table):
    """Requests"""

    timeout: float = key(values.timeout, 15, "Seconds for one whole request.")
    retries: int = key(integer(0, 20), 2, "More tries after a timeout, a failed connection or a 5xx.")
    max_time: TimeSpan | None = key(values.duration, None, "Stop after this long (30m), and call the audit incomplete.")
    concurrency: int = key(integer(1, 256), 8, "Most requests at once to the site. Other hosts get up to 4.")
    delay: tuple[float, float] = key(
        values.delay, "0", "Least seconds between two requests to a host: 0.5, or 1-2.5 at random."
    )
    header: list[Header] = key(
        values.headers,
        [],
        "'Name: value', sent to the site only. ${NAME} is read from the environment.",
        is_secret=True,
    )
    cookies: str | None = key(location, None, "A cookies.txt from a browser or curl, with the site's login.")
    user_agent: str = key(values.one_line, USER_AGENT, "The User-Agent header.")
    ca_file: str | None = key(location, None, "A PEM file of certificate authorities to trust as well.")


@dataclass(frozen=True)
class ReportOptions(Table):
    """Reports"""

    show: frozenset[Verdict] = key(values.verdicts, "broken,unverified", "The verdicts that become rows, or 'all'.")
    on: Patterns = key(patterns, [], "With `linkaudit report`, keep only the rows on pages that match a regex.")
    json_out: str | None = key(location, None, "Write the rows as JSON: a file, an s3:// URL, or - for stdout.")
    jsonl_out: str | None = key(location, None, "Write the rows as JSON Lines.")
    csv_out: str | None = key(location, None, "Write the rows as CSV.")
    html_out: str | None = key(location, None, "Write an HTML report: one file that works offline.")
    junit_out: str | None = key(location, None, "Write the rows as JUnit XML.")
    markdown_out: str | None = key(location, None, "Write Markdown for a pull request or a job summary.")
    summary_out: str | None = key(location, None, "Write the outcome as a small JSON object.")
    pages_out: str | None = key(location, None, "Write each good page into a folder, as Markdown.")
    verbose: bool = key(boolean, False, "Print every URL with its status.")
    quiet: bool = key(boolean, False, "Print nothing but errors.")


@dataclass(frozen=True)
class SourceOptions(Table):
    """Source files"""

    source: str | None = key(location, None, "The folder that the site is built from. Rows then name its files.")
    fix: bool = key(boolean, False, "Replace broken links in the source files, where the suggestion has evidence.")
    diff: bool = key(boolean, False, "Print what --fix would change as a patch, and change nothing.")
    unsafe_fixes: bool = key(boolean, False, "With --fix or --diff, also use the suggestions that are guesses.")
    fix_redirects: bool = key(
        boolean, False, "With --fix or --diff, also update external links that moved permanently."
    )


@dataclass(frozen=True)
class BuildOptions(Table):
    """When to fail"""

    max_broken: Allowance = key(values.allowance, "0", "Exit with 1 only past this many broken targets: 5, or 2%.")
    fail_on: frozenset[str] = key(
        values.fail_on,
        "all",
        "Which broken targets count: all, the site's own, those new since the db's last audit, or site,new.",
    )
    baseline: str | None = key(location, None, "An earlier JSON or CSV report. Its broken targets don't count.")
    since: str | None = key(string, None, "A git branch or commit. Report only what changed since the merge base.")


@dataclass(frozen=True)
class AlertOptions(Table):
    """Alerts"""

    notify: list[str] = key(
        values.notify_urls,
        [],
        "An Apprise URL or a webhook to tell when links newly break or the audit fails. Needs a db.",
        is_secret=True,
    )
    report_url: str | None = key(string, None, "Where readers find the report. Alerts name it in place of the file.")


@dataclass(frozen=True)
class StorageOptions(Table):
    """Files"""

    config: str | None = key(location, None, "A TOML file of options and rules. Default: ./linkaudit.toml.")
    db: str | None = key(location, None, "The SQLite file to keep. Naming one gives resume and history.")
    resume: bool | None = key(
        boolean, None, "Continue an unfinished audit however old, or (off) start anew. Default: within 12 hours."
    )
    recheck: bool = key(boolean, False, "Request only the problems of the db's last audit, and their pages.")
    recheck_url: str | None = key(string, None, "With recheck, request and report only this page or target.")
    allow_shrink: bool = key(boolean, False, "Accept that most pages of the last audit are gone or need a login.")
    keep: int = key(integer(2), 30, "How many audits of the site the db keeps.")
    cache_external: TimeSpan | None = key(
        values.duration, None, "Trust the db's good results for other hosts this long (1d)."
    )


def _nested(table: type[T], values: Mapping[str, Any], name: str, prefix: str, heading: str) -> T:
    try:
        return table.parse(values)
    except TableError as error:
        if isinstance(error, UnknownKeyError) and error.name in keys_of(Options):
            raise TableError(
                f"{prefix}: {error.name} is not part of {_a(name)} {name}; move it above {heading}"
            ) from None
        raise TableError(f"{prefix}: {error}") from None


def _a(word: str) -> str:
    return "an" if word[0] in "aeiou" else "a"


def _tables(table: type[T], name: str) -> Callable[[Any], list[T]]:
    def parse(value: Any) -> list[T]:
        tables = from_json(value)
        if not (isinstance(tables, list | tuple) and all(isinstance(one, Mapping) for one in tables)):
            raise TableError(f"{name}: write each one as {_a(name)} [[{name}]] table in the TOML file")
        return [
            _nested(table, one, name, f"{name} {number}", f"the first [[{name}]]")
            for number, one in enumerate(tables, 1)
        ]

    return parse


def _login(value: Any) -> LoginForm:
    if not isinstance(form := from_json(value), Mapping):
        raise TableError("login: write it as a [login] table in the TOML file, or as a JSON object")
    return _nested(LoginForm, form, "login", "login", "[login]")


@dataclass(frozen=True)
class Options(StorageOptions, AlertOptions, BuildOptions, SourceOptions, ReportOptions, RequestOptions, ScopeOptions):
    """Everything that `linkaudit`, `scrapy crawl -a` and linkaudit.toml accept."""

    rule: list[UrlRule] = key(
        _tables(UrlRule, "rule"), [], "Special cases by URL pattern: tables in TOML, or JSON in -a."
    )
    ignore: list[IgnoreEntry] = key(
        _tables(IgnoreEntry, "ignore"), [], "Problems to set aside, each with a reason: tables in TOML, or JSON in -a."
    )
    owner: list[Owner] = key(
        _tables(Owner, "owner"), [], "Who is told about which pages: tables in TOML, or JSON in -a."
    )
    login: LoginForm | None = key(_login, None, "A login form to submit: a table in TOML, or JSON in -a.")

    @property
    def has_alerts(self) -> bool:
        return bool(self.notify or self.owner)


SECTIONS: tuple[type[Table], ...] = Options.__bases__[::-1]
