"""The commands that work from a database: report, diff, recheck and redirects."""

from __future__ import annotations

import sys
from contextlib import closing
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from linkaudit.cli.audit import Log, run_spider
from linkaudit.cli.flags import with_flags
from linkaudit.core.errors import Exit
from linkaudit.core.model import Verdict
from linkaudit.core.text import counted
from linkaudit.options.model import Build, Reports, Scope
from linkaudit.reports.screen import Screen

Db = Annotated[str, Parameter(help="The file that an audit was given as --db.")]


@with_flags([*Reports.model_fields, *Build.model_fields, "config"], without=("verbose",))
def report(db: Db, /, **options: Any) -> int:
    """Write the last audit's reports again, without crawling."""
    return run_spider("report", {"db": db, **options})


@with_flags(without=(*Scope.model_fields, "recheck"))
def recheck(db: Db, /, *, log_level: Log = None, **options: Any) -> int:
    """Ask again only for the last audit's problems, and for the pages that hold them."""
    return run_spider("linkcheck", {"db": db, "recheck": True, **options}, log_level)


def diff(db: Db, /) -> int:
    """List what is new, fixed and still broken since the audit before the last. Exits with 1 if any is new."""
    from linkaudit.reports.diff import print_diff
    from linkaudit.store import Database, Store
    from linkaudit.store.history import Change

    with closing(Database(db, must_exist=True, exclusive=False)) as database:
        record = database.last_audit(judged=True)
        history = Store(database, record.id).history
        print_diff(Screen(sys.stdout), record, database.audits.before(record), history.all())
        return Exit.BROKEN if history.changes().get(Change.NEW) else Exit.CLEAN


def redirects(
    db: Db,
    /,
    *,
    format: Annotated[Literal["nginx", "apache", "netlify"], Parameter(help="The server that will read the rules.")],
) -> int:
    """Print redirect rules for the last audit's lost addresses that have a confident suggestion."""
    from linkaudit.reports.redirects import moves_in, rules
    from linkaudit.store import Database, Store

    with closing(Database(db, must_exist=True, exclusive=False)) as database:
        record = database.last_audit(judged=True)
        rows = Store(database, record.id).results.kept_problems((Verdict.BROKEN, Verdict.WARNING))
        lines = list(rules(moves_in(rows, record.as_site()), format))
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    Screen(sys.stderr).line(counted(len(lines) - 1, "rule"))
    return Exit.CLEAN
