"""The options, as one model. Each description is also the option's line in `--help` and in docs/options.md."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from linkaudit.core.options.ignore import IgnoreEntries
from linkaudit.core.options.login import Login
from linkaudit.core.options.owners import Owners
from linkaudit.core.options.rules import UrlRules
from linkaudit.core.options.values import (
    AnyCase,
    DelayRange,
    Duration,
    Entries,
    FailOn,
    Headers,
    Location,
    Locations,
    MaxBroken,
    NotifyUrls,
    Patterns,
    Table,
    Verdicts,
)
from linkaudit.core.version import __version__

USER_AGENT = f"Mozilla/5.0 (compatible; linkaudit/{__version__}; link checker)"


def _option(default: Any, description: str, **constraints: Any) -> Any:
    """The default is written as a user would write it. It is parsed like any value, and shown in `--help`."""
    return Field(default, description=description, **constraints)


class Section(Table):
    """Options that are listed under one heading."""

    model_config = ConfigDict(allow_inf_nan=False, validate_default=True)


class ScopeOptions(Section):
    """What to audit"""

    url: Location | None = _option(None, "Where to start: a URL, a bare host name (https), a folder or a file.")
    path: Locations = _option([], "Another file or folder to read with the first.")
    base_url: str | None = _option(None, "A folder's public address. Links under it are read from the folder.")
    sitemap: str | None = _option(None, "A sitemap, sitemap index or robots.txt URL whose entries are audited.")
    urls: Locations = _option(
        [], "A file of more URLs to audit: a list, a sitemap, a CSV, or a linkaudit report or db."
    )
    alias: Entries = _option([], "An origin whose links and sitemap entries are checked on the site instead.")
    skip_external: bool = _option(False, "Send no request off the site, not even by a redirect.")
    subdomains: bool = _option(False, "Count subdomains as part of the site.")
    include: Patterns = _option([], "Read only pages that match a regex. Links to others are still checked.")
    exclude: Patterns = _option([], "Never request a URL that matches a regex.")
    exclude_file: Locations = _option([], "A file of such regexes, one on each line, such as a .lycheeignore.")
    exclude_path: Locations = _option([], "Don't read files that match a glob. Links to them are still checked.")
    remap: Entries = _option([], "Check the links under a URL prefix against the files in a folder.")
    forbid: Patterns = _option([], "Call a link or redirect that matches a regex broken, and never request it.")
    read: Patterns = Field([], description="Read pages that match a regex even if they seem not to be content.")
    read_all: bool = Field(False, description="Read every page: nofollow, noindex, sort orders and the like too.")
    max_pages: int | None = _option(None, "Read this many pages, breadth first.", ge=1)
    max_depth: int | None = _option(None, "Read pages up to this many clicks from the start.", ge=0)
    ignore_robots: bool = _option(False, "Read what robots.txt disallows, and ignore its Crawl-delay.")
    soft_404: Annotated[Literal["all", "site", "off"], AnyCase] = _option(
        "all", "Where to look for error pages that return 200."
    )
    allow_private: bool = _option(False, "Let a public site's links reach loopback and private addresses.")
    render: Annotated[Literal["off", "auto", "all"], AnyCase] = _option(
        "off", "Run scripts in Chromium: for pages that are empty without them, or for all."
    )
    pdf: bool = _option(False, "Check the links in the site's PDFs, and the pages that links to them name.")


class RequestOptions(Section):
    """Requests"""

    timeout: float = _option(15, "Seconds for one whole request.", gt=0, le=3600)
    retries: int = _option(2, "More tries after a timeout, a failed connection or a 5xx.", ge=0, le=20)
    max_time: Duration | None = _option(None, "Stop after this long (30m), and call the audit incomplete.")
    concurrency: int = _option(8, "Most requests at once to the site. Other hosts get up to 4.", ge=1, le=256)
    delay: DelayRange = _option("0", "Least seconds between two requests to a host: 0.5, or 1-2.5 at random.")
    header: Headers = _option(
        [], "'Name: value', sent to the site only. ${NAME} is read from the environment.", repr=False
    )
    cookies: Location | None = Field(None, description="A cookies.txt from a browser or curl, with the site's login.")
    user_agent: str = _option(USER_AGENT, "The User-Agent header.", pattern=r"^[^\x00-\x1f]+$")
    ca_file: Location | None = _option(None, "A PEM file of certificate authorities to trust as well.")


class ReportOptions(Section):
    """Reports"""

    show: Verdicts = _option("broken,unverified", "The verdicts that become rows, or 'all'.")
    on: Patterns = _option([], "With `linkaudit report`, keep only the rows on pages that match a regex.")
    json_out: Location | None = _option(None, "Write the rows as JSON: a file, an s3:// URL, or - for stdout.")
    jsonl_out: Location | None = _option(None, "Write the rows as JSON Lines.")
    csv_out: Location | None = _option(None, "Write the rows as CSV.")
    html_out: Location | None = _option(None, "Write an HTML report: one file that works offline.")
    junit_out: Location | None = _option(None, "Write the rows as JUnit XML.")
    markdown_out: Location | None = _option(None, "Write Markdown for a pull request or a job summary.")
    summary_out: Location | None = _option(None, "Write the outcome as a small JSON object.")
    pages_out: Location | None = _option(None, "Write each good page into a folder, as Markdown.")
    verbose: bool = _option(False, "Print every URL with its status.")
    quiet: bool = _option(False, "Print nothing but errors.")


class SourceOptions(Section):
    """Source files"""

    source: Location | None = _option(None, "The folder that the site is built from. Rows then name its files.")
    fix: bool = _option(False, "Replace broken links in the source files, where the suggestion is certain.")
    diff: bool = _option(False, "Print what --fix would change as a patch, and change nothing.")
    fix_redirects: bool = _option(False, "With --fix or --diff, also update external links that moved permanently.")


class BuildOptions(Section):
    """When to fail"""

    max_broken: MaxBroken = _option("0", "Exit with 1 only past this many broken targets: 5, or 2%.")
    fail_on: FailOn = _option(
        "all", "Which broken targets count: all, the site's own, those new since the db's last audit, or site,new."
    )
    baseline: Location | None = _option(None, "An earlier JSON or CSV report. Its broken targets don't count.")


class AlertOptions(Section):
    """Alerts"""

    notify: NotifyUrls = _option(
        [], "An Apprise URL or a webhook to tell when links newly break or the audit fails. Needs a db.", repr=False
    )
    report_url: str | None = _option(None, "Where readers find the report. Alerts name it in place of the file.")


class StorageOptions(Section):
    """Files"""

    config: Location | None = _option(None, "A TOML file of options and rules. Default: ./linkaudit.toml.")
    db: Location | None = _option(None, "The SQLite file to keep. Naming one gives resume and history.")
    resume: bool | None = _option(
        None, "Continue an unfinished audit however old, or (off) start anew. Default: within 12 hours."
    )
    recheck: bool = _option(False, "Request only the problems of the db's last audit, and their pages.")
    allow_shrink: bool = _option(False, "Accept that most pages of the last audit are gone or need a login.")
    keep: int = _option(30, "How many audits of the site the db keeps.", ge=2)
    cache_external: Duration | None = _option(None, "Trust the db's good results for other hosts this long (1d).")


SECTIONS: tuple[type[Section], ...] = (
    ScopeOptions,
    RequestOptions,
    ReportOptions,
    SourceOptions,
    BuildOptions,
    AlertOptions,
    StorageOptions,
)


class Options(StorageOptions, AlertOptions, BuildOptions, SourceOptions, ReportOptions, RequestOptions, ScopeOptions):
    """Everything that `linkaudit`, `scrapy crawl -a` and linkaudit.toml accept."""

    rule: UrlRules = _option([], "Special cases by URL pattern: tables in TOML, or JSON in -a.")
    ignore: IgnoreEntries = _option([], "Problems to set aside, each with a reason: tables in TOML, or JSON in -a.")
    owner: Owners = _option([], "Who is told about which pages: tables in TOML, or JSON in -a.")
    login: Login = Field(None, description="A login form to submit: a table in TOML, or JSON in -a.")

    @property
    def has_alerts(self) -> bool:
        return bool(self.notify or self.owner)
