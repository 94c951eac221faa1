"""All SQL. A `Database` is the file; a `Store` is one audit in it."""

from linkaudit.core.models import PageFeatures
from linkaudit.store.database import Database
from linkaudit.store.documents import Documents, Probes, Texts
from linkaudit.store.history import History
from linkaudit.store.results import Results
from linkaudit.store.state import State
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
        self.history = History(database.connection, audit)
        self.state = State(database.connection, audit)
        self.texts = Texts(database.connection, audit)

    def features_at(self, url: str) -> PageFeatures | None:
        target = self.targets.find(url)
        return self.documents.features(target.id) if target else None

    def previous(self) -> "Store | None":
        """The site's audit before this one."""
        audits = self.database.audits
        record = audits.before(audits.get(self.audit))
        return Store(self.database, record.id) if record else None
