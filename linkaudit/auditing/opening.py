"""Opening an audit: a new one, an unfinished one, or a copy of the last. Mistakes in the input are found here."""

import secrets
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from linkaudit.auditing.canonical import canonical_base
from linkaudit.auditing.one_url import chain_to_recheck
from linkaudit.auditing.url_lists import read_url_list
from linkaudit.checks.context import AuditContext, Mode
from linkaudit.core.errors import UsageError
from linkaudit.core.flags import LinkKind
from linkaudit.core.models import FetchResult, Link
from linkaudit.local.folder import Folder, is_built_site
from linkaudit.local.repository import Repository, is_repository
from linkaudit.options import Options
from linkaudit.options.credentials import Credentials
from linkaudit.options.start import start_of
from linkaudit.options.stored import SCOPE, has_same_credential_names, storable, with_stored
from linkaudit.parsers.inputs.report import read_baseline
from linkaudit.store import Database, Store
from linkaudit.store.audits import AuditRecord

_STALE_AFTER = 12 * 3600


def with_stored_scope(options: Options) -> Options:
    """For a report or a recheck."""
    with Database(options.db, must_exist=True, exclusive=False) as database:
        return with_stored(options, database.last_audit().options)


def open_audit(options: Options, only_reports: bool, more_starts: list[str]) -> AuditContext:
    """`more_starts` are the entries of a spider's start_urls or sitemap_urls after the first."""
    start = start_of(options, more_starts, folder_must_exist=not only_reports)
    credentials = Credentials(options, start)
    start = credentials.without_session_id(start)
    baseline = read_baseline(options.baseline) if options.baseline else {}
    lists = {} if only_reports or options.recheck else {name: read_url_list(name) for name in options.urls}
    if start.more:
        kind = LinkKind.ENTRY if start.url else LinkKind.SITEMAP
        lists["start_urls"] = [Link(url, kind, "list") for url in start.more]
    database = Database(options.db, exclusive=not only_reports)
    with database.explaining():
        if only_reports:
            database.begin_snapshot()
            record, mode = database.last_audit(), Mode.REPORT
        else:
            # One salt for the whole file, so that the credentials are hashed once.
            salts = (record.options.get("salt") for record in database.audits.all())
            salt = next(filter(None, salts), secrets.token_hex(16)) if options.db else None
            home = start.home
            if start.folder and not (options.base_url or start.is_repository):
                home = canonical_base(start.folder) or home
            record, mode = _audit_to_run(database, options, home, storable(options, start, credentials, salt))
        store = Store(database, record.id)
    start = replace(start, home=record.site) if start.folder else start
    remaps = {
        prefix: (Folder if is_built_site(path) and not is_repository(path) else Repository)(path, prefix)
        for prefix, path in record.remaps.items()
    }
    if root := record.options.get("root"):
        folder: Folder | None = Repository(Path(root), start.home, options.exclude_path, start.inputs)
    else:
        folder = Folder(start.folder, start.home, options.exclude_path) if start.folder else None
    site = record.as_site()
    context = AuditContext(options, start, site, folder, credentials, baseline, lists, mode, record, store, remaps)
    if options.recheck_url and mode == Mode.RECHECK:
        chain_to_recheck(context)  # refuses an unknown URL before any request
    return context


def changed_on_disk(context: AuditContext) -> set[int]:
    """The ids of URLs that were served from a folder, and may get another response now."""
    targets = context.store.targets.all() if context.folder or context.remaps else ()
    return {
        target.id
        for target in targets
        if (result := target.result) and result.status and (folder := context.folder_for(target.url))
        if _has_changed(folder, target.url, result, context.record.started)
    }


def _has_changed(folder: Folder, url: str, result: FetchResult, since: float) -> bool:
    try:
        status, file, location = folder.response_to(url)
        if file is None:
            return (status, location, 0) != (result.status, result.location, result.size or 0)
        stat = file.stat()
    except OSError:
        return True
    # A copy may keep the time of modification, but not that of the last change.
    return (status, stat.st_size) != (result.status, result.size) or max(stat.st_mtime, stat.st_ctime) >= since


def _audit_to_run(database: Database, options: Options, home: str, wanted: dict[str, Any]) -> tuple[AuditRecord, Mode]:
    audits = database.audits
    last = next(reversed(audits.all()), None)
    is_recent = last is not None and time.time() - last.touched <= _STALE_AFTER
    if last and not last.finished and (is_recent if options.resume is None else options.resume):
        if changed := [name for name in SCOPE if last.options.get(name, wanted[name]) != wanted[name]]:
            before = ", ".join(f"{name} was {last.options.get(name)!r}" for name in changed)
            raise UsageError(
                f"{database.name} holds an unfinished audit with other options ({before}); "
                "repeat those to continue it, or add --no-resume to start a new one"
            )
        _require_same_credentials(last, wanted, ", or add --no-resume to start a new audit")
        return audits.set_options(last.id, wanted | {"root": last.options.get("root")}), Mode.RESUME
    if not options.recheck:
        return audits.begin(home, wanted), Mode.NEW
    if last is None or not last.finished:
        raise UsageError(f"the last audit in {database.name} is unfinished; add --resume to finish it")
    _require_same_credentials(last, wanted, "")
    kept = {"start_urls": last.options.get("start_urls", []), "root": last.options.get("root")}
    return audits.copy(last, wanted | kept), Mode.RECHECK


def _require_same_credentials(last: AuditRecord, wanted: dict[str, Any], advice: str) -> None:
    if not has_same_credential_names(last.options, wanted):
        had = last.options.get("credentials") or ["a header or password"] * last.options["has_login"]
        before, now = (", ".join(names) or "none" for names in (had, wanted["credentials"]))
        raise UsageError(
            f"the last audit was made with other credentials ({before}; now {now}). They are not stored, "
            f"so give them again{advice}"
        )
