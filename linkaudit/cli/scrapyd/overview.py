"""`schedule --html-out`: one page with each site's outcome and a link to its report. It has no script."""

import asyncio
import os
import posixpath
import sys
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from urllib.parse import urlsplit
from urllib.request import url2pathname

from scrapy.settings import Settings

from linkaudit.cli.scrapyd.dispatch import ScheduledJob
from linkaudit.core import urls
from linkaudit.core.errors import Exit, LinkauditError, UsageError, using
from linkaudit.core.text import counted, printable, without_keys
from linkaudit.reports.feeds.destinations import STDOUT, check_file, checked_bucket, uri_of
from linkaudit.reports.feeds.extension import cause_of
from linkaudit.reports.feeds.storages import FileStorage, S3Storage

_FEED = {"format": "html", "overwrite": True}
_STYLES = {"Broken": "broken", "New": "broken new", "Fixed": "ok", "Unverified": "unverified"}


class Overview:
    def __init__(self, output: str, taken: Iterable[str]) -> None:
        """Refuses an output that can't be written to, or that is one of `taken`."""
        self._name = without_keys(output)
        uri = uri_of(output, Settings())
        self.is_piped = uri == STDOUT
        self._storage: FileStorage | S3Storage | None = None
        if os.path.realpath(output) in map(os.path.realpath, taken) and not self.is_piped:
            raise UsageError(f"can't write to {self._name}: it is the sites file, or a site writes to it")
        if uri.lower().startswith("s3:"):
            self._storage = checked_bucket(uri, partial(S3Storage, feed_options=_FEED))
        elif "://" in uri and not uri.startswith("file://"):
            raise UsageError(f"can't write to {self._name}: give a file or an s3:// URL")
        elif not self.is_piped:
            self._storage = FileStorage(uri, feed_options=_FEED)
            with using(output, "write to"):
                check_file(uri, Path(os.path.realpath(self._storage.path)))

    def write(self, jobs: list[ScheduledJob]) -> None:
        storage = self._storage
        try:
            file = storage.open() if storage else sys.stdout.buffer
            file.write(_page(jobs, storage.url if storage else "").encode(errors="replace"))
            file.flush()
            if isinstance(storage, S3Storage):
                file.close()
                asyncio.run(storage.upload())
            elif storage:
                storage.store(file)
        except (OSError, LinkauditError) as error:
            if storage:
                storage.discard()
            raise LinkauditError(f"can't write to {self._name}: {cause_of(error)}") from None


def _page(jobs: list[ScheduledJob], own_url: str) -> str:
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


def _row(scheduled: ScheduledJob, own_url: str) -> str:
    job, node = scheduled.job, scheduled.node
    href, note = _report_link(scheduled, own_url)
    name = f'<a href="{escape(href)}">{_text(job.title)}</a>' if href else _text(job.title)
    notes = "".join(f"<p>{_text(text)}</p>" for text in (scheduled.outcome.get("why"), note) if text)
    numbers = "".join(
        f'<td class="number {_STYLES.get(heading, "") if count else "muted"}" data-heading="{heading}">'
        f"{'–' if count is None else format(count, ',')}</td>"
        for heading, count in scheduled.counts.items()
    )
    log = f'<a href="{escape(node.log_url(scheduled.job_id))}">Log</a>' if node else ""
    outcome = f'<td class="outcome {scheduled.label}">{scheduled.label}</td>'
    return f'<tr><th scope="row">{name}{notes}</th>{outcome}{numbers}<td>{log}</td></tr>'


def _report_link(scheduled: ScheduledJob, own_url: str) -> tuple[str, str]:
    """The link, or else why there is none. Only a report of this run is linked, as an older one would mislead."""
    reports: dict[str, str] = scheduled.outcome.get("report_urls", {})
    url = reports.get("html") or next(iter(reports.values()), "")
    if not url:
        return "", "" if scheduled.status == Exit.FAILED else "No report: set html_out for this site."
    if scheduled.job.report_url and "html" in reports:
        return scheduled.job.report_url, ""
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
