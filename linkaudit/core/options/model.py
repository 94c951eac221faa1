"""The options, as one model. Each description is also the option's line in `--help` and in docs/options.md."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from linkaudit.core.options.rules import UrlRules
from linkaudit.core.options.values import (
    AnyCase,
    DelayRange,
    Duration,
    Entries,
    Headers,
    Location,
    Locations,
    MaxBroken,
    Patterns,
    Verdicts,
)
from linkaudit.core.version import __version__

USER_AGENT = f"Mozilla/5.0 (compatible; linkaudit/{__version__}; link checker)"


def _text(default: str) -> Any:
    """A default as a user would write it. It is parsed like any value, and shown in `--help`."""
    return default


class Section(BaseModel):
    """Options that are listed under one heading."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False, validate_default=True)


class ScopeOptions(Section):
    """What to audit"""

    url: Location | None = Field(None, description="Where to start: a URL, a bare host name (https) or a folder.")
    base_url: str | None = Field(
        None, description="A folder's public address. Links under it are read from the folder."
    )
    sitemap: str | None = Field(None, description="A sitemap, sitemap index or robots.txt URL whose entries are seeds.")
    urls: Locations = Field(
        [], description="A file of more seeds: a list, a sitemap, a CSV, or a report or db of ours."
    )
    alias: Entries = Field([], description="An origin whose links and sitemap entries are checked on the site instead.")
    skip_external: bool = Field(False, description="Send no request off the site, not even by a redirect.")
    subdomains: bool = Field(False, description="Count subdomains as part of the site.")
    include: Patterns = Field([], description="Read only pages that match a regex. Links to others are still checked.")
    exclude: Patterns = Field([], description="Never request a URL that matches a regex.")
    forbid: Patterns = Field(
        [], description="Call a link or redirect that matches a regex broken, and never request it."
    )
    max_pages: int | None = Field(None, ge=1, description="Read this many pages, breadth first.")
    max_depth: int | None = Field(None, ge=0, description="Read pages up to this many clicks from the start.")
    ignore_robots: bool = Field(False, description="Read what robots.txt disallows, and ignore its Crawl-delay.")
    soft_404: Annotated[Literal["all", "site", "off"], AnyCase] = Field(
        "all", description="Where to look for error pages that answer 200."
    )
    allow_private: bool = Field(False, description="Let a public site's links reach loopback and private addresses.")
    render: Annotated[Literal["off", "auto", "all"], AnyCase] = Field(
        "off", description="Run scripts in Chromium: for pages that are empty without them, or for all."
    )
    pdf: bool = Field(False, description="Check the links in the site's PDFs, and the pages that links to them name.")


class RequestOptions(Section):
    """Requests"""

    timeout: float = Field(15, gt=0, le=3600, description="Seconds for one whole request.")
    retries: int = Field(2, ge=0, le=20, description="More tries after a timeout, a failed connection or a 5xx.")
    max_time: Duration | None = Field(None, description="Stop after this long (30m), and call the audit incomplete.")
    concurrency: int = Field(8, ge=1, le=256, description="Most requests at once to the site. Other hosts get up to 4.")
    delay: DelayRange = Field(
        _text("0"), description="Least seconds between two requests to a host: 0.5, or 1-2.5 at random."
    )
    header: Headers = Field(
        [], repr=False, description="'Name: value', sent to the site only. ${NAME} is read from the environment."
    )
    user_agent: str = Field(USER_AGENT, pattern=r"^[^\x00-\x1f]+$", description="The User-Agent header.")
    ca_file: Location | None = Field(None, description="A PEM file of certificate authorities to trust as well.")


class ReportOptions(Section):
    """Reports"""

    show: Verdicts = Field(_text("broken,unverified"), description="The verdicts that become rows, or 'all'.")
    json_out: Location | None = Field(
        None, description="Write the rows as JSON: a file, an s3:// URL, or - for stdout."
    )
    jsonl_out: Location | None = Field(None, description="Write the rows as JSON Lines.")
    csv_out: Location | None = Field(None, description="Write the rows as CSV.")
    html_out: Location | None = Field(None, description="Write a report page: one HTML file that works offline.")
    junit_out: Location | None = Field(None, description="Write the rows as JUnit XML.")
    markdown_out: Location | None = Field(None, description="Write Markdown for a pull request or a job summary.")
    summary_out: Location | None = Field(None, description="Write the outcome as a small JSON object.")
    pages_out: Location | None = Field(None, description="Write each good page into a folder, as Markdown.")
    verbose: bool = Field(False, description="Print every URL with its status.")
    quiet: bool = Field(False, description="Print nothing but errors.")


class BuildOptions(Section):
    """When to fail"""

    max_broken: MaxBroken = Field(_text("0"), description="Exit with 1 only past this many broken targets: 5, or 2%.")
    fail_on: Annotated[Literal["all", "site"], AnyCase] = Field(
        "all", description="Whose broken targets count: everyone's, or only the site's own."
    )
    baseline: Location | None = Field(
        None, description="An earlier JSON or CSV report. Its broken targets don't count."
    )


class StorageOptions(Section):
    """Files"""

    config: Location | None = Field(None, description="A TOML file of options and rules. Default: ./linkaudit.toml.")
    db: Location | None = Field(None, description="The SQLite file to keep. Naming one gives resume and history.")
    resume: bool | None = Field(
        None, description="Continue an unfinished audit however old, or (off) start anew. Default: within 12 hours."
    )
    recheck: bool = Field(False, description="Request only the problems of the db's last audit, and their pages.")
    allow_shrink: bool = Field(False, description="Accept that most pages of the last audit are gone or need a login.")
    keep: int = Field(30, ge=2, description="How many audits of the site the db keeps.")
    cache_external: Duration | None = Field(
        None, description="Trust the db's good answers from other hosts this long (1d)."
    )


SECTIONS: tuple[type[Section], ...] = (ScopeOptions, RequestOptions, ReportOptions, BuildOptions, StorageOptions)


class Options(StorageOptions, BuildOptions, ReportOptions, RequestOptions, ScopeOptions):
    """Everything that `linkaudit`, `scrapy crawl -a` and linkaudit.toml accept."""

    rule: UrlRules = Field([], description="Special cases by URL pattern: tables in TOML, or JSON in -a.")
