"""`linkaudit schedule sites.toml`"""

from __future__ import annotations

import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from linkaudit.core.errors import Exit
from linkaudit.reports.console import Console

if TYPE_CHECKING:
    from linkaudit.cli.scrapyd.dispatch import ScheduledJob

_OUTCOMES = {Exit.CLEAN: ("ok", "ok"), Exit.BROKEN: ("broken", "broken"), Exit.FAILED: ("failed", "broken")}


def schedule(sites: str, wait: bool = False) -> int:
    """Send one audit for each site to the least busy Scrapyd node."""
    from linkaudit.cli.scrapyd.dispatch import send, wait_for
    from linkaudit.cli.scrapyd.sites import read_sites_file

    jobs = send(read_sites_file(Path(sites), date.today()), Console(sys.stderr).error)
    if wait:
        wait_for(jobs)
    jobs.sort(key=lambda one: (-one.status, -one.outcome.get("targets", {}).get("broken", 0), one.job.name))
    table = [("Site", "Outcome", "Pages", "Broken", "Unverified", "Node", "Note"), *map(_cells, jobs)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    console = Console(sys.stdout)
    for cells, style in zip(table, ["bold", *(_OUTCOMES[one.status][1] for one in jobs)], strict=True):
        padded = [f"{cell:{'>' if 2 <= index <= 4 else '<'}{widths[index]}}  " for index, cell in enumerate(cells)]
        console.line(padded[0], (padded[1], style), "".join(padded[2:]).rstrip())
    return max(scheduled.status for scheduled in jobs)


def _cells(scheduled: ScheduledJob) -> tuple[str, ...]:
    outcome = scheduled.outcome
    targets = outcome.get("targets", {})
    counts = (outcome.get("pages_read"), targets.get("broken"), targets.get("unverified"))
    return (
        scheduled.job.name,
        _OUTCOMES[scheduled.status][0] if outcome else "scheduled",
        *("" if count is None else f"{count:,}" for count in counts),
        scheduled.node.url if scheduled.node else "",
        (outcome.get("why") or "") if outcome else f"job {scheduled.job_id}",
    )
