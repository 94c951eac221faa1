"""`linkaudit schedule sites.toml`"""

import sys
from datetime import date
from pathlib import Path

from rich.cells import cell_len

from linkaudit.cli.scrapyd.dispatch import Job, send, wait_for, worst_first
from linkaudit.cli.scrapyd.sites import filled, read_sites_file
from linkaudit.core.errors import Exit
from linkaudit.reports.terminal.console import Console


def schedule(sites: str, wait: bool = False, html_out: str = "", quiet: bool = False) -> int:

    errors, today, overview = Console(sys.stderr), date.today(), None
    nodes, jobs = read_sites_file(Path(sites), today)
    if html_out:
        from linkaudit.cli.scrapyd.overview import Overview

        taken = [sites, *(output for job in jobs for output in job.outputs.values())]
        overview = Overview(filled(html_out, "--html-out", date=today.isoformat()), taken)
    send(jobs, nodes, errors.error)
    if wait or overview:
        wait_for(jobs)
    jobs.sort(key=worst_first)
    if not quiet:
        _print_table(errors if overview and overview.is_piped else Console(sys.stdout), jobs)
    for job in jobs:
        if quiet and job.status == Exit.FAILED:
            errors.error(f"{job.name}: {job.outcome.get('why')}")
    if overview:
        overview.write(jobs)
    return max(job.status for job in jobs)


def _print_table(console: Console, jobs: list[Job]) -> None:
    table = [("Site", "Outcome", *jobs[0].counts, "Node", "Note")]
    for job in jobs:
        counts = ("-" if count is None else f"{count:,}" for count in job.counts.values())
        note = (job.outcome.get("why") or "") if job.outcome else f"job {job.id}"
        table.append((job.name, job.label, *counts, job.node.url if job.node else "", note))
    # A Chinese letter takes two columns, and a combining mark none.
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for cells, style in zip(table, ["bold", *("broken" if one.status else "ok" for one in jobs)], strict=True):
        padded = []
        for heading, cell, width in zip(table[0], cells, widths, strict=True):
            gap = " " * (width - cell_len(cell))
            padded.append(f"{gap}{cell}  " if heading in jobs[0].counts else f"{cell}{gap}  ")
        console.line(padded[0], (padded[1], style), "".join(padded[2:]).rstrip())
