"""Opening, locking and migrating the SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Self

from linkaudit.core.errors import LinkauditError, UsageError
from linkaudit.store.audits import AuditRecord, Audits
from linkaudit.store.table import DamagedError

APPLICATION_ID = int.from_bytes(b"lnkA")
SCHEMA_VERSION = 3

StoreError = sqlite3.Error


class Database:
    """With no path it is a temporary file, which SQLite removes however the process ends."""

    def __init__(self, path: str | None = None, *, must_exist: bool = False, exclusive: bool = True) -> None:
        self.path = Path(path).resolve() if path else None
        self.name = path or "the temporary database"
        self._lock: sqlite3.Connection | None = None
        if must_exist and not (self.path and self.path.is_file()):
            raise UsageError(f"there is no database {path}" if path else "name the audit's file as db")
        try:
            if self.path:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            self.connection = sqlite3.connect(self.path or "", timeout=30)
        except (OSError, StoreError) as error:
            raise UsageError(f"can't open {self.name}: {getattr(error, 'strerror', error)}") from None
        with ExitStack() as on_error:
            on_error.enter_context(self)
            self._prepare(must_exist, exclusive)
            on_error.pop_all()
        self.audits = Audits(self.connection)

    def _prepare(self, must_exist: bool, exclusive: bool) -> None:
        version = self._version(may_be_empty=not must_exist)
        if self.path and exclusive:
            self._take_lock(self.path)
            pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 20000;"
            self.connection.executescript(pragmas)
        elif version < SCHEMA_VERSION and self.path:
            # A reader leaves an older file as it is: it may be read-only, or in use by an older linkaudit.
            original, self.connection = self.connection, sqlite3.connect("")
            with closing(original):
                original.backup(self.connection)
        self.connection.execute("PRAGMA cache_size = -48000")  # KiB
        if version < SCHEMA_VERSION:
            names = [f"migrate_{step}.sql" for step in range(version, SCHEMA_VERSION)] if version else ["schema.sql"]
            script = "".join(files(__package__).joinpath(name).read_text(encoding="utf-8") for name in names)
            pragmas = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
            self.connection.executescript(f"BEGIN; {script} {pragmas} COMMIT;")

    def _version(self, may_be_empty: bool) -> int:
        """0 if the file is empty. Writes nothing."""
        owner, version, tables = self.connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if may_be_empty and not (owner or version or tables):
            return 0
        if owner != APPLICATION_ID or version < 1:
            raise self._wrong_file_error()
        if version > SCHEMA_VERSION:
            raise UsageError(f"{self.name} was written by a newer linkaudit (format {version}); upgrade to open it")
        return int(version)

    def _take_lock(self, path: Path) -> None:
        """An open transaction on a second file: it doesn't block readers, and it ends with the process."""
        self._lock = sqlite3.connect(f"{path}-lock", timeout=0, isolation_level=None)
        try:
            self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except StoreError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise LinkauditError(f"{self.name} is in use by another audit; wait for it, or name another db") from None

    def _wrong_file_error(self) -> UsageError:
        return UsageError(f"{self.name} is not a linkaudit database; it was left as it is")

    def explain(self, error: StoreError) -> LinkauditError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return self._wrong_file_error()
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            return UsageError(f"can't write to {self.name}: {error}")
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            advice = "and repeat the command to resume" if self.path else "or put db on another disk"
            return LinkauditError(f"can't write to {self.name}: the disk is full or failing; free some space {advice}")
        if code == sqlite3.SQLITE_CORRUPT or isinstance(error, DamagedError):
            return LinkauditError(f"{self.name} is damaged ({error}); restore it from a backup, or name another db")
        return LinkauditError(f"{self.name} can't be used: {error}")

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            raise self.explain(error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        if isinstance(error, StoreError):
            raise self.explain(error) from None

    def last_audit(self, evaluated: bool = False) -> AuditRecord:
        records = [record for record in self.audits.all() if record.summary or not evaluated]
        if not records:
            raise UsageError(f"{self.name} has no {'finished ' * evaluated}audit")
        return records[-1]

    def begin_snapshot(self) -> None:
        """Read the file as it is now, even while an audit goes on writing to it."""
        self.connection.execute("BEGIN")

    def close(self) -> None:
        self.connection.close()
        if self._lock:
            self._lock.close()
