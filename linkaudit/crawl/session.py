"""Everything that a run needs before its first request. Whatever is wrong with the input is found here."""

from __future__ import annotations

import secrets
from dataclasses import dataclass

from linkaudit.core.folder import Folder
from linkaudit.core.models import Link
from linkaudit.core.options import Options
from linkaudit.core.options.credentials import Credentials
from linkaudit.core.options.start import Start, start_of
from linkaudit.core.options.stored import storable, with_stored
from linkaudit.core.site import Site
from linkaudit.crawl.resume import Mode, audit_to_run
from linkaudit.download.tls import Trust
from linkaudit.parsers.baseline import read_baseline
from linkaudit.parsers.url_lists import read_seeds
from linkaudit.store import Database, Store
from linkaudit.store.audits import AuditRecord


@dataclass(frozen=True)
class AuditContext:
    options: Options
    start: Start
    site: Site
    folder: Folder | None
    credentials: Credentials
    trust: Trust
    baseline: frozenset[str]
    lists: dict[str, list[Link]]  # by the file that `urls` names
    mode: Mode
    record: AuditRecord
    store: Store


def completed(options: Options, only_reports: bool) -> Options:
    """A report or a recheck has the scope of the audit that it is about."""
    if not (only_reports or options.recheck):
        return options
    with Database(options.db, must_exist=True, exclusive=False) as database:
        return with_stored(options, database.last_audit().options)


def open_session(options: Options, only_reports: bool) -> AuditContext:
    start = start_of(options, folder_must_exist=not only_reports)
    credentials, trust = Credentials(options, start), Trust(options.ca_file)
    baseline = read_baseline(options.baseline) if options.baseline else frozenset()
    lists = {} if only_reports or options.recheck else {name: read_seeds(name) for name in options.urls}
    database = Database(options.db, exclusive=not only_reports)
    with database.explaining():
        if only_reports:
            database.begin_snapshot()
            record, mode = database.last_audit(), Mode.REPORT
        else:
            # One salt for the whole file, so that the credentials are hashed once.
            salts = (record.options.get("salt") for record in database.audits.all())
            salt = next(filter(None, salts), secrets.token_hex(16)) if options.db else None
            record, mode = audit_to_run(database, options, start.home, storable(options, start, credentials, salt))
        store = Store(database, record.id)
    folder = Folder(start.folder, start.home) if start.folder else None
    return AuditContext(
        options, start, record.as_site(), folder, credentials, trust, baseline, lists, mode, record, store
    )
