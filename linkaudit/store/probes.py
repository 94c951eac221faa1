"""One audit's responses for paths that don't exist, which show what a site's error page looks like."""

from linkaudit.core.models import Probe
from linkaudit.store.documents import dump_features, load_features
from linkaudit.store.table import AuditTable


class Probes(AuditTable):
    def save(self, probe: Probe) -> None:
        values = (probe.folder, probe.url, probe.final_url, probe.status, dump_features(probe.features))
        self._execute("INSERT OR REPLACE INTO probes VALUES (?, ?, ?, ?, ?, ?, ?)", *values, probe.redirect_kind)

    def by_folder(self) -> dict[str, Probe]:
        query = "SELECT folder, url, final_url, status, look, sent_by FROM probes WHERE audit = ?"
        return {
            folder: Probe(folder, url, final, status, load_features(features), redirect_kind)
            for folder, url, final, status, features, redirect_kind in self._execute(query)
        }
