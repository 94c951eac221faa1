"""The commands that print from a database, and run no spider."""

import sys

from linkaudit.core import urls
from linkaudit.core.errors import Exit
from linkaudit.core.models import Verdict
from linkaudit.core.text import counted
from linkaudit.reports.formats.redirects import moves_in, rules
from linkaudit.reports.terminal.console import Console, write_stdout
from linkaudit.reports.terminal.diff import print_diff
from linkaudit.store import Database, Store
from linkaudit.store.history import Change


def diff(db: str) -> int:
    with Database(db, must_exist=True, exclusive=False) as database:
        record = database.last_audit(evaluated=True)
        entries = list(Store(database, record.id).history.all())
        print_diff(Console(sys.stdout), record, database.audits.before(record), entries)
        return Exit.BROKEN if any(entry.change == Change.NEW for entry in entries) else Exit.CLEAN


def redirects(db: str, server: str, unsafe_fixes: bool = False) -> int:
    with Database(db, must_exist=True, exclusive=False) as database:
        record = database.last_audit(evaluated=True)
        store, site = Store(database, record.id), record.as_site()
        problems = store.results.saved_problems((Verdict.BROKEN, Verdict.WARNING))
        rows = (row for row in problems if unsafe_fixes or not row.is_guess)
        failed = store.results.urls_that_failed()
        with_query = (url for url in store.targets.answering() if "?" in url and url in site)
        in_use = {urls.path_of(url) for url in with_query if site.display(url) not in failed}
        lines = list(rules(moves_in(rows, site, in_use), server))
    write_stdout((f"{line}\n".encode() for line in lines), "the rules")
    Console(sys.stderr).line(counted(len(lines) - 1, "rule"))
    return Exit.CLEAN
