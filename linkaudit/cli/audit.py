"""The commands that run an audit, or work from its database."""

import os
import sys
from importlib.resources import files
from typing import Any

from linkaudit.core import urls
from linkaudit.core.errors import Exit, LinkauditError
from linkaudit.core.models import Verdict
from linkaudit.core.text import counted
from linkaudit.options import load_options
from linkaudit.options.start import start_of
from linkaudit.parsers.worker import start_early_for
from linkaudit.reports.terminal.console import Console


def audit(start: list[str] | None = None, log_level: str | None = None, **flags: Any) -> int:
    arguments = {"url": start or None, **flags}
    options = load_options(arguments)
    if not options.recheck:
        where = start_of(options)  # so that usage errors are reported before Scrapy is loaded
        start_early_for(where.inputs)
    return run_spider("sitemap" if options.sitemap and not options.url else "linkcheck", arguments, log_level)


def run_spider(name: str, arguments: dict[str, Any], log_level: str | None = None) -> int:
    from linkaudit.cli import runner

    process = runner.new_process(log_level)
    return runner.run(process, process.create_crawler(name), arguments).exit_status


def demo(**options: Any) -> int:
    """Audit a small site that comes with linkaudit. Needs no network."""
    site = {"url": str(files("linkaudit.cli") / "demo_site"), "base_url": "https://demo.example", "skip_external": True}
    status = audit(**{"config": os.devnull, "show": "broken,unverified,warning", **options, **site})
    return Exit.CLEAN if status == Exit.BROKEN else status  # its links are broken on purpose


def report(db: str, **options: Any) -> int:
    """Write the last audit's reports again, without crawling."""
    return run_spider("report", {"db": db, **options})


def recheck(db: str, log_level: str | None = None, **options: Any) -> int:
    """Request only the last audit's problems and their pages, or one URL."""
    return run_spider("linkcheck", {"db": db, "recheck": True, **options}, log_level)


def diff(db: str) -> int:
    """List what is new, fixed and still broken in the last audit."""
    from linkaudit.reports.terminal.diff import print_diff
    from linkaudit.store import Database, Store
    from linkaudit.store.history import Change

    with Database(db, must_exist=True, exclusive=False) as database:
        record = database.last_audit(evaluated=True)
        entries = list(Store(database, record.id).history.all())
        print_diff(Console(sys.stdout), record, database.audits.before(record), entries)
        return Exit.BROKEN if any(entry.change == Change.NEW for entry in entries) else Exit.CLEAN


def redirects(db: str, server: str, unsafe_fixes: bool = False) -> int:
    """Print redirect rules from the last audit's suggestions."""
    from linkaudit.reports.formats.redirects import moves_in, rules
    from linkaudit.store import Database, Store

    with Database(db, must_exist=True, exclusive=False) as database:
        record = database.last_audit(evaluated=True)
        store, site = Store(database, record.id), record.as_site()
        problems = store.results.saved_problems((Verdict.BROKEN, Verdict.WARNING))
        rows = (row for row in problems if unsafe_fixes or not row.is_guess)
        failed = store.results.urls_that_failed()
        with_query = (url for url in store.targets.answering() if "?" in url and url in site)
        in_use = {urls.path_of(url) for url in with_query if site.display(url) not in failed}
        lines = list(rules(moves_in(rows, site, in_use), server))
    try:
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
        sys.stdout.flush()
    except OSError as error:
        raise LinkauditError(f"can't write the rules: {error.strerror}") from None
    Console(sys.stderr).line(counted(len(lines) - 1, "rule"))
    return Exit.CLEAN
