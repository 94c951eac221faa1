"""What a resumed audit needs besides its URLs: cookies, counters, and when the login expired."""

from linkaudit.store.table import AuditTable

LOGIN_EXPIRED_SINCE = "login_expired_since"  # a resumed audit requests the pages again that were read after this time
ROBOTS_ERROR = "robots_error"
# These are kept when the audit is finished. The last two are JSON objects by URL.
APPLICATIONS = "applications"  # the names of those that the site runs
NEW_ADDRESSES = "new_addresses"  # where the page of a dead link to another host may be now
LAST_CHECKED = "last_checked"  # for a host with a rate limit, when a link last got a response


class State(AuditTable):
    def get(self, name: str) -> str | None:
        return self._scalar("SELECT value FROM state WHERE audit = ? AND name = ?", name)

    def set(self, name: str, value: str) -> None:
        self._execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", name, value)

    def delete(self, name: str) -> None:
        self._execute("DELETE FROM state WHERE audit = ? AND name = ?", name)

    def clear(self) -> None:
        kept = (APPLICATIONS, NEW_ADDRESSES, LAST_CHECKED)
        self._execute("DELETE FROM state WHERE audit = ? AND name NOT IN (?, ?, ?)", *kept)
