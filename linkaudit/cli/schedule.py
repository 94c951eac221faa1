"""`linkaudit schedule sites.toml`"""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from linkaudit.core.errors import Exit
from linkaudit.reports.terminal.console import Console

if TYPE_CHECKING:
    from linkaudit.cli.scrapyd.dispatch import ScheduledJob


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sites", metavar="SITES", help="A TOML file of nodes, defaults and sites.")
    parser.add_argument("--wait", action="store_true", help="Wait for the audits, and report their results.")
    about = "Wait, and write one page that links to each site's report: a file, an s3:// URL, or - for stdout."
    parser.add_argument("--html-out", metavar="PATH", help=about)
    parser.add_argument("--quiet", action="store_true", help="Print nothing but errors, such as an audit that failed.")


def schedule(sites: str, wait: bool = False, html_out: str = "", quiet: bool = False) -> int:
    """Send one audit for each site to the least busy Scrapyd node."""
    from linkaudit.cli.scrapyd.dispatch import send, wait_for, worst_first
    from linkaudit.cli.scrapyd.sites import filled, read_sites_file

    errors, today, overview = Console(sys.stderr), date.today(), None
    sites_file = read_sites_file(Path(sites), today)
    if html_out:
        from linkaudit.cli.scrapyd.overview import Overview

        taken = [sites, *(output for job in sites_file.jobs for output in job.outputs.values())]
        overview = Overview(filled(html_out, "--html-out", date=today.isoformat()), taken)
    jobs = send(sites_file, errors.error)
    if wait or overview:
        wait_for(jobs)
    jobs.sort(key=worst_first)
    if not quiet:
        _print_table(errors if overview and overview.is_piped else Console(sys.stdout), jobs)
    for scheduled in jobs:
        if quiet and scheduled.status == Exit.FAILED:
            errors.error(f"{scheduled.job.name}: {scheduled.outcome.get('why')}")
    if overview:
        overview.write(jobs)
    return max(scheduled.status for scheduled in jobs)


def _print_table(console: Console, jobs: list[ScheduledJob]) -> None:
    from rich.cells import cell_len  # a Chinese letter takes two columns, and a combining mark none

    numbers = jobs[0].counts.keys()
    headings = ("Site", "Outcome", *numbers, "Node", "Note")
    table = [headings, *map(_cells, jobs)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for cells, style in zip(table, ["bold", *("broken" if one.status else "ok" for one in jobs)], strict=True):
        padded = []
        for heading, cell, width in zip(headings, cells, widths, strict=True):
            gap = " " * (width - cell_len(cell))
            padded.append(f"{gap}{cell}  " if heading in numbers else f"{cell}{gap}  ")
        console.line(padded[0], (padded[1], style), "".join(padded[2:]).rstrip())


def _cells(scheduled: ScheduledJob) -> tuple[str, ...]:
    outcome = scheduled.outcome
    return (
        scheduled.job.name,
        scheduled.label,
        *("-" if count is None else f"{count:,}" for count in scheduled.counts.values()),
        scheduled.node.url if scheduled.node else "",
        (outcome.get("why") or "") if outcome else f"job {scheduled.job_id}",
    )
