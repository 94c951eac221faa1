"""All SQL. A `Database` is the file; a `Store` is one audit in it."""

from __future__ import annotations

from linkaudit.store.database import Database
from linkaudit.store.documents import Documents
from linkaudit.store.probes import Probes
from linkaudit.store.results import Results
from linkaudit.store.targets import Targets

__all__ = ["Database", "Store"]


class Store:
    def __init__(self, database: Database, audit: int) -> None:
        self.database = database
        self.audit = audit
        self.targets = Targets(database.connection, audit)
        self.documents = Documents(database.connection, audit)
        self.probes = Probes(database.connection, audit)
        self.results = Results(database.connection, audit)
