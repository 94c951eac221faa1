"""The list of audits in a database."""

import json
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from linkaudit.core import urls
from linkaudit.core.urls.site import Site, bare_host
from linkaudit.options.start import aliases_in, remaps_in
from linkaudit.store.table import loads

_CRAWL_TABLES = ("urls", "fragments", "documents", "probes", "texts", "state")
_TABLES = (*_CRAWL_TABLES, "findings", "history")


@dataclass(frozen=True)
class AuditRecord:
    id: int
    site: str
    options: dict[str, Any]
    started: float
    touched: float
    finished: float | None
    summary: dict[str, Any] | None

    @property
    def remaps(self) -> dict[str, Path]:
        """The user's, and those for the project's own repository."""
        return remaps_in([*self.options.get("own_remap", ()), *self.options.get("remap", ())])

    def as_site(self) -> Site:
        is_folder = "://" not in (self.options["url"] or "://")
        other_hosts = frozenset(map(bare_host, self.options.get("start_urls", ())))
        aliases, root = aliases_in(self.options["alias"]), self.options.get("root") or self.options["url"]
        remaps = {
            prefix: urls.resolve(f"./{quote(folder.relative_to(root).as_posix())}/", self.site)
            if is_folder and folder.is_relative_to(root)
            else None
            for prefix, folder in self.remaps.items()
        }
        return Site(self.site, self.options["subdomains"], is_folder, aliases, other_hosts, remaps)

    @property
    def subject(self) -> tuple[str, str | None]:
        """The same for every audit of one site. A folder with no public address is identified by its path."""
        site = self.as_site()
        return site.host, self.options["base_url"] or self.options["url"] if site.is_folder else None


class Audits:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def all(self) -> list[AuditRecord]:
        """Oldest first."""
        rows = self._db.execute("SELECT id, site, options, started, touched, finished, summary FROM audits ORDER BY id")
        return [
            AuditRecord(id_, site, loads(options), started, touched, finished, summary and loads(summary))
            for id_, site, options, started, touched, finished, summary in rows
        ]

    def begin(self, site: str, options: dict[str, Any]) -> AuditRecord:
        now = time.time()
        query = "INSERT INTO audits (site, options, started, touched) VALUES (?, ?, ?, ?)"
        self._db.execute(query, (site, json.dumps(options), now, now))
        return self.all()[-1]

    def set_options(self, audit: int, options: dict[str, Any]) -> AuditRecord:
        self._db.execute("UPDATE audits SET options = ? WHERE id = ?", (json.dumps(options), audit))
        return self.get(audit)

    def get(self, audit: int) -> AuditRecord:
        return next(record for record in self.all() if record.id == audit)

    def earlier(self, record: AuditRecord) -> list[AuditRecord]:
        """The site's audits before this one, oldest first."""
        records = self.all()
        # The start URL may have redirected to another host since the record was read.
        subject = next((other for other in records if other.id == record.id), record).subject
        return [other for other in records if other.id < record.id and other.subject == subject]

    def before(self, record: AuditRecord) -> AuditRecord | None:
        """The site's last evaluated audit before this one."""
        return next((other for other in reversed(self.earlier(record)) if other.summary), None)

    def copy(self, original: AuditRecord, options: dict[str, Any]) -> AuditRecord:
        record = self.begin(original.site, options)
        for table in _CRAWL_TABLES:
            names = [name for _, name, *_ in self._db.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(name for name in names if name != "audit")
            query = f"INSERT INTO {table} (audit, {columns}) SELECT ?, {columns} FROM {table} WHERE audit = ?"
            self._db.execute(query, (record.id, original.id))
        return record

    def prune(self, latest: int, keep: int) -> None:
        """Keep `keep` audits, including the last finished one. Page texts are kept until newer ones are complete."""
        record = self.get(latest)
        newest_first = [record, *reversed(self.earlier(record))]
        last_finished = next((one for one in newest_first if one.finished), None)
        # A day of rechecks must not push out the nights before it.
        rechecks = [one for one in newest_first[2:] if one.options.get("is_recheck")]
        ranked = sorted(newest_first, key=lambda one: (one is not last_finished, one in rechecks))
        for one in ranked[keep:]:
            self.delete(one.id)
        has_texts = record.finished and self._db.execute("SELECT 1 FROM texts WHERE audit = ?", (latest,)).fetchone()
        for one in newest_first[1:]:
            self._db.execute("DELETE FROM state WHERE audit = ?", (one.id,))
            if has_texts:
                self._db.execute("DELETE FROM texts WHERE audit = ?", (one.id,))

    def touch(self, audit: int, site: str) -> None:
        self._db.execute("UPDATE audits SET touched = ?, site = ? WHERE id = ?", (time.time(), site, audit))

    def finish(self, audit: int, summary: dict[str, Any], is_finished: bool) -> None:
        values = (time.time() if is_finished else None, json.dumps(summary), audit)
        self._db.execute("UPDATE audits SET finished = ?, summary = ? WHERE id = ?", values)

    def delete(self, audit: int) -> None:
        for table in _TABLES:
            self._db.execute(f"DELETE FROM {table} WHERE audit = ?", (audit,))
        self._db.execute("DELETE FROM audits WHERE id = ?", (audit,))
