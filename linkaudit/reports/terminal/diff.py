"""What `linkaudit diff` prints."""

from datetime import datetime

from linkaudit.core.text import counted, listed
from linkaudit.core.urls.readable import readable
from linkaudit.reports.terminal.console import Console
from linkaudit.store.audits import AuditRecord
from linkaudit.store.history import Change, HistoryEntry

_PAGES_NAMED = 5
_HEADINGS = {
    Change.NEW: ("New", "broken"),
    Change.FIXED: ("Fixed", "ok"),
    Change.STILL: ("Still broken", "broken"),
    Change.UNCHECKED: ("Not checked again", "unverified"),
    Change.IGNORED: ("Ignored", "skipped"),
}


def _when(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def print_diff(console: Console, record: AuditRecord, before: AuditRecord | None, entries: list[HistoryEntry]) -> None:
    against = f"against that of {_when(before.started)}" if before else "with no earlier one kept"
    console.line(f"The {'' if record.finished else 'unfinished '}audit of {_when(record.started)}, {against}")
    for change, (heading, style) in _HEADINGS.items():
        group = [one for one in entries if one.change == change or (change == Change.FIXED and one.fixed_sources)]
        if group or change not in (Change.UNCHECKED, Change.IGNORED):
            console.heading(heading, style, counted(len(group), "target"))
        for one in group:
            detail = f"  {one.error} · {counted(one.pages, 'page')} · first seen {_when(one.first_seen)[:10]}"
            notes = (one.ignored, one.history_note() if change != Change.FIXED else None)
            console.line("  ", readable(one.target_url), (detail, "dim"), *(f" · {note}" for note in notes if note))
            pages = one.new_sources if change == Change.NEW else one.fixed_sources if change != one.change else ()
            if pages:  # the target is still broken on others
                console.line(("    on ", "dim"), listed(pages, _PAGES_NAMED, readable))
