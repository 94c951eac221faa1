"""Which audit of the database a run works on: a new one, an unfinished one, or a copy of the last."""

from __future__ import annotations

import time
from enum import Enum, auto
from typing import Any

from linkaudit.core.errors import UsageError
from linkaudit.core.options import Options
from linkaudit.core.options.stored import SCOPE, has_same_credential_names
from linkaudit.store import Database
from linkaudit.store.audits import AuditRecord

STALE_AFTER = 12 * 3600


class Mode(Enum):
    NEW = auto()
    RESUME = auto()
    RECHECK = auto()  # the last audit's answers, with its problems asked for again
    REPORT = auto()  # no request at all


def audit_to_run(database: Database, options: Options, home: str, wanted: dict[str, Any]) -> tuple[AuditRecord, Mode]:
    audits = database.audits
    last = next(reversed(audits.all()), None)
    is_fresh = last is not None and time.time() - last.touched <= STALE_AFTER
    if last and not last.finished and (is_fresh if options.resume is None else options.resume):
        if changed := [name for name in SCOPE if last.options.get(name) != wanted[name]]:
            before = ", ".join(f"{name} was {last.options.get(name)!r}" for name in changed)
            raise UsageError(
                f"{database.name} holds an unfinished audit with other options ({before}); "
                "repeat those to continue it, or add --no-resume to start anew"
            )
        _require_same_credentials(last, wanted, "the unfinished audit", ", or add --no-resume to start anew")
        return audits.set_options(last.id, wanted), Mode.RESUME
    if not options.recheck:
        return audits.begin(home, wanted), Mode.NEW
    if last is None or not last.finished:
        raise UsageError(f"the last audit in {database.name} is unfinished; add --resume to finish it")
    _require_same_credentials(last, wanted, "the last audit", "")
    return audits.copy(last, wanted), Mode.RECHECK


def _require_same_credentials(last: AuditRecord, wanted: dict[str, Any], name: str, advice: str) -> None:
    if not has_same_credential_names(last.options, wanted):
        had = (
            ", ".join(last.options.get("credentials") or ["a header or password"])
            if last.options["has_login"]
            else "none"
        )
        has = ", ".join(wanted["credentials"]) or "none"
        raise UsageError(
            f"{name} was made with other credentials ({had}; now {has}). They are not stored, "
            f"so give the same --header again{advice}"
        )
