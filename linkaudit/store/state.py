"""What a resumed audit needs besides its URLs: cookies, counters, and when the login expired."""

import sqlite3

LOGIN_EXPIRED_SINCE = "login_expired_since"  # a resumed audit requests the pages again that were read after this time


class State:
    def __init__(self, connection: sqlite3.Connection, audit: int) -> None:
        self._db = connection
        self._audit = audit

    def get(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM state WHERE audit = ? AND name = ?", (self._audit, name)).fetchone()
        return row[0] if row else None

    def with_prefix(self, prefix: str) -> dict[str, str]:
        rows = self._db.execute("SELECT name, value FROM state WHERE audit = ?", (self._audit,))
        return {name.removeprefix(prefix): value for name, value in rows if name.startswith(prefix)}

    def set(self, name: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", (self._audit, name, value))

    def delete(self, name: str) -> None:
        self._db.execute("DELETE FROM state WHERE audit = ? AND name = ?", (self._audit, name))

    def clear(self) -> None:
        self._db.execute("DELETE FROM state WHERE audit = ?", (self._audit,))
