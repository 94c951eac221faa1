"""`linkaudit schedule sites.toml`"""

from __future__ import annotations

import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from linkaudit.core.errors import Exit
from linkaudit.reports.screen import Screen

if TYPE_CHECKING:
    from linkaudit.cli.scrapyd.dispatch import Dispatch

_OUTCOMES = {Exit.CLEAN: ("ok", "ok"), Exit.BROKEN: ("broken", "broken"), Exit.FAILED: ("failed", "broken")}


def schedule(sites: str, wait: bool = False) -> int:
    """Send one audit for each site to the least busy Scrapyd node."""
    from linkaudit.cli.scrapyd.dispatch import send, wait_for
    from linkaudit.cli.scrapyd.sites import read_plan

    dispatches = send(read_plan(Path(sites), date.today()), Screen(sys.stderr).error)
    if wait:
        wait_for(dispatches)
    dispatches.sort(key=lambda one: (-one.status, -one.outcome.get("targets", {}).get("broken", 0), one.job.name))
    table = [("Site", "Outcome", "Pages", "Broken", "Unverified", "Node", "Note"), *map(_cells, dispatches)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    screen = Screen(sys.stdout)
    for cells, style in zip(table, ["bold", *(_OUTCOMES[one.status][1] for one in dispatches)], strict=True):
        padded = [f"{cell:{'>' if 2 <= index <= 4 else '<'}{widths[index]}}  " for index, cell in enumerate(cells)]
        screen.line(padded[0], (padded[1], style), "".join(padded[2:]).rstrip())
    return max(dispatch.status for dispatch in dispatches)


def _cells(dispatch: Dispatch) -> tuple[str, ...]:
    outcome = dispatch.outcome
    targets = outcome.get("targets", {})
    figures = (outcome.get("pages_read"), targets.get("broken"), targets.get("unverified"))
    return (
        dispatch.job.name,
        _OUTCOMES[dispatch.status][0] if outcome else "scheduled",
        *("" if figure is None else f"{figure:,}" for figure in figures),
        dispatch.node.url if dispatch.node else "",
        (outcome.get("why") or "") if outcome else f"job {dispatch.job_id}",
    )
