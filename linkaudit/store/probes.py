"""One audit's responses for addresses that don't exist, which show what a site's error page looks like."""

from linkaudit.core import urls
from linkaudit.core.urls.places import Probe
from linkaudit.store.documents import dump_features, load_features
from linkaudit.store.table import AuditTable


class Probes(AuditTable):
    def save(self, probe: Probe) -> None:
        values = (probe.place, probe.url, probe.final_url, probe.status, dump_features(probe.features))
        self._execute("INSERT OR REPLACE INTO probes VALUES (?, ?, ?, ?, ?, ?, ?)", *values, probe.redirect_kind)

    def all(self) -> list[Probe]:
        look = """replace(look, '"is_not_of_folder":', '"is_not_default":')"""  # its name in earlier versions
        query = f"SELECT folder, url, final_url, status, {look}, sent_by FROM probes WHERE audit = ? ORDER BY folder"
        return [
            Probe(_as_a_place(place, url), url, final, status, load_features(features), redirect_kind)
            for place, url, final, status, features, redirect_kind in self._execute(query)
        ]


def _as_a_place(stored: str, url: str) -> str:
    """Earlier versions stored a bare folder, and gave a number in a query no shape."""
    if "{" not in stored:
        return stored + "{}" + url.removeprefix(stored + urls.last_segment(url).partition(".")[0])
    is_number = "?" in stored and "{}" in stored and url[stored.index("{")].isdecimal()
    return stored.replace("{}", "{0}") if is_number else stored
