"""What `linkaudit diff` prints."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

from linkaudit.core.text import counted
from linkaudit.reports.screen import Screen
from linkaudit.store.audits import AuditRecord
from linkaudit.store.history import Change, Standing

_HEADINGS = {
    Change.NEW: ("New", "broken"),
    Change.FIXED: ("Fixed", "ok"),
    Change.STILL: ("Still broken", "broken"),
    Change.UNCHECKED: ("Not checked again", "unverified"),
}


def _when(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def print_diff(
    screen: Screen, record: AuditRecord, previous: AuditRecord | None, standings: Iterable[Standing]
) -> None:
    against = f"against that of {_when(previous.started)}" if previous else "with no earlier one kept"
    screen.line(f"The {'' if record.finished else 'unfinished '}audit of {_when(record.started)}, {against}")
    groups: dict[Change | None, list[Standing]] = {}
    for standing in standings:
        groups.setdefault(standing.change, []).append(standing)
    for change, (heading, style) in _HEADINGS.items():
        group = groups.get(change, [])
        if group or change != Change.UNCHECKED:
            screen.line()
            screen.line((heading, style), (f"  {counted(len(group), 'target')}", "dim"))
        for one in group:
            detail = f"  {one.error} · {counted(one.pages, 'page')} · first seen {_when(one.first_seen)[:10]}"
            screen.line("  ", one.target_url, (detail, "dim"))
