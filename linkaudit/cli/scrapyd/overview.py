"""`schedule --html-out`: one page with each site's outcome and a link to its report. It has no script."""

import asyncio
import os
import posixpath
from datetime import datetime
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from urllib.parse import urlsplit
from urllib.request import url2pathname

from scrapy import Spider
from scrapy.crawler import Crawler

from linkaudit.cli.scrapyd.dispatch import Job
from linkaudit.core import urls
from linkaudit.core.errors import Exit, LinkauditError, UsageError
from linkaudit.core.text import counted, printable, without_keys
from linkaudit.reports.feeds.destinations import STDOUT, checked_output, checked_storage, uri_of
from linkaudit.reports.feeds.extension import cause_of, deliver
from linkaudit.settings import audit_settings

_STYLES = {"Broken": "broken", "New": "broken new", "Fixed": "ok", "Unverified": "unverified"}


class Overview:
    def __init__(self, output: str, taken: list[str]) -> None:
        """Refuses an output that can't be written to, or that is one of `taken`."""
        crawler = Crawler(Spider, {"FEED_STORAGES_BASE": {}, "FEED_STORAGES": audit_settings["FEED_STORAGES"]})
        self._uri = uri_of(output, crawler.settings)
        self.is_piped = self._uri == STDOUT
        if checked_output(self._uri, crawler.settings, ()) in map(os.path.realpath, taken) or self._uri in taken:
            raise UsageError(f"can't write to {without_keys(output)}: it is the sites file, or a site writes to it")
        self._storage = checked_storage(crawler, self._uri, "html")

    def write(self, jobs: list[Job]) -> None:
        page = _page(jobs, "" if self.is_piped else self._storage.url)
        try:
            asyncio.run(deliver(self._storage, None, page.encode(errors="replace")))
        except (OSError, LinkauditError) as error:
            raise LinkauditError(f"can't write to {without_keys(self._uri)}: {cause_of(error)}") from None


def _page(jobs: list[Job], own_url: str) -> str:
    failed, broken = (sum(one.status == status for one in jobs) for status in (Exit.FAILED, Exit.BROKEN))
    news = [f"{counted(broken, 'site')} with broken links"] * bool(broken)
    news += [f"{counted(failed, 'audit')} failed"] * bool(failed)
    about = [counted(len(jobs), "site")]
    if any(one.counts["New"] is not None for one in jobs):
        about += [f"{sum(one.counts[name] or 0 for one in jobs):,} {name.lower()}" for name in ("New", "Fixed")]
    return Template(files(__package__).joinpath("overview.html").read_text(encoding="utf-8")).substitute(
        headline=", ".join(news) or "Every site passed",
        about=" · ".join([*about, datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z")]),
        headings="".join(f'<th scope="col" class="number">{name}</th>' for name in jobs[0].counts),
        rows="\n".join(_row(one, own_url) for one in jobs),
    )


def _row(job: Job, own_url: str) -> str:
    node = job.node
    href, note = _report_link(job, own_url)
    name = f'<a href="{escape(href)}">{_text(job.title)}</a>' if href else _text(job.title)
    notes = "".join(f"<p>{_text(text)}</p>" for text in (job.outcome.get("why"), note) if text)
    numbers = "".join(
        f'<td class="number {_STYLES.get(heading, "") if count else "muted"}" data-heading="{heading}">'
        f"{'–' if count is None else format(count, ',')}</td>"
        for heading, count in job.counts.items()
    )
    log = f'<a href="{escape(node.log_url(job.id))}">Log</a>' if node else ""
    outcome = f'<td class="outcome {job.label}">{job.label}</td>'
    return f'<tr><th scope="row">{name}{notes}</th>{outcome}{numbers}<td>{log}</td></tr>'


def _report_link(job: Job, own_url: str) -> tuple[str, str]:
    """The link, or else why there is none. Only a report of this run is linked, as an older one would mislead."""
    reports: dict[str, str] = job.outcome.get("report_urls", {})
    url = reports.get("html") or next(iter(reports.values()), "")
    if not url:
        return "", "" if job.status == Exit.FAILED else "No report: set html_out for this site."
    if "report_url" in job.arguments and "html" in reports:
        return job.arguments["report_url"], ""
    report, own = urlsplit(url), urlsplit(own_url)
    path, is_on_web = url2pathname(report.path), url.startswith(urls.WEB)
    # A relative link still works when the folder or bucket is served at another address.
    is_beside = report[:2] == own[:2] and (_bucket(url) == _bucket(own_url) if is_on_web else Path(path).exists())
    if is_beside:
        return posixpath.relpath(report.path, posixpath.dirname(own.path)), ""
    if is_on_web or (not own_url and Path(path).exists()):
        return url, ""
    return "", f"The report is {path} on the node. Set report_url to link to it."


def _bucket(url: str) -> str:
    return url.split("/")[3]


def _text(text: str) -> str:
    return escape(printable(text))
