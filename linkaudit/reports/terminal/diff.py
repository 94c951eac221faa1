"""What `linkaudit diff` prints."""

from datetime import datetime

from linkaudit.core.text import counted
from linkaudit.core.urls.readable import readable
from linkaudit.reports.terminal.console import Console
from linkaudit.store.audits import AuditRecord
from linkaudit.store.history import Change, History

_HEADINGS = {
    Change.NEW: ("New", "broken"),
    Change.FIXED: ("Fixed", "ok"),
    Change.STILL: ("Still broken", "broken"),
    Change.UNCHECKED: ("Not checked again", "unverified"),
    Change.IGNORED: ("Ignored", "skipped"),
}


def _when(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def print_diff(console: Console, record: AuditRecord, previous: AuditRecord | None, history: History) -> None:
    against = f"against that of {_when(previous.started)}" if previous else "with no earlier one kept"
    console.line(f"The {'' if record.finished else 'unfinished '}audit of {_when(record.started)}, {against}")
    entries = list(history.all())
    for change, (heading, style) in _HEADINGS.items():
        group = [entry for entry in entries if entry.change == change]
        if group or change not in (Change.UNCHECKED, Change.IGNORED):
            console.line()
            console.line((heading, style), (f"  {counted(len(group), 'target')}", "dim"))
        for one in group:
            detail = f"  {one.error} · {counted(one.pages, 'page')} · first seen {_when(one.first_seen)[:10]}"
            console.line("  ", readable(one.target_url), (detail, "dim"), f" · {one.ignored}" if one.ignored else "")
