"""Whether a run continues the database's last audit or begins a new one."""

from __future__ import annotations

import time
from typing import Any

from linkaudit.core.errors import UsageError
from linkaudit.options import Options
from linkaudit.options.model import Scope
from linkaudit.options.start import Start
from linkaudit.store import Database
from linkaudit.store.audits import AuditRecord

STALE_AFTER = 12 * 3600


def storable(options: Options, start: Start) -> dict[str, Any]:
    """What is needed to resume an audit and to judge it again. No header or password is among it."""
    values = options.model_dump(mode="json", include={*Scope.model_fields, "rule", "show"})
    home = start.home if options.base_url else None
    return values | {
        "url": str(start.folder) if start.folder else start.url,
        "sitemap": start.sitemap,
        "base_url": home,
    }


def audit_to_run(database: Database, options: Options, start: Start) -> tuple[AuditRecord, bool]:
    """The audit, and whether it is being resumed."""
    wanted = storable(options, start)
    last = next(reversed(database.audits.all()), None)
    if last is None or last.finished or options.resume is False:
        return database.audits.begin(start.home, wanted), False
    if not options.resume and time.time() - last.touched > STALE_AFTER:
        return database.audits.begin(start.home, wanted), False
    changed = [name for name in Scope.model_fields if last.options.get(name) != wanted[name]]
    if changed:
        before = ", ".join(f"{name} was {last.options.get(name)!r}" for name in changed)
        raise UsageError(
            f"{database.name} holds an unfinished audit with other options ({before}); "
            "repeat those to continue it, or add --no-resume to start anew"
        )
    database.audits.set_options(last.id, wanted)
    return last, True
