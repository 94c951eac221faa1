"""What was read from the pages, stylesheets, sitemaps and probes of one audit.

A link's target is a *ref*: the id of a URL, or minus the id of a fragment.
"""

import zlib
from collections.abc import Iterator
from typing import Any

from linkaudit.core.models import Document, FileFeatures, Link, PageFeatures
from linkaudit.core.packed_links import compressed, decompressed, packed, unpacked
from linkaudit.core.urls.places import Probe
from linkaudit.store.table import AuditTable, decoding, dumps, loads

_WITH_URL = "documents JOIN urls ON urls.audit = documents.audit AND urls.id = url_id WHERE documents.audit = ?"


def _dump_features(features: PageFeatures | None) -> str | None:
    if features is None:
        return None
    values = {name: value for name, value in vars(features).items() if value or value == []}
    values.pop("link_contexts", None)  # they have a column of their own
    return dumps(values)


def _load_features(text: str | None) -> PageFeatures | None:
    return PageFeatures(**loads(text)) if text else None


class Documents(AuditTable):
    def save(
        self, url_id: int, document: Document, refs: list[int] | None, looks_like_error_page: bool = False
    ) -> None:
        """`refs` has the target of each link, or is None if the document's links were not wanted."""
        features = document.features
        self._execute(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            url_id,
            document.kind,
            *((features.title, features.length, features.digest) if features else (None, None, None)),
            looks_like_error_page,
            document.base,
            document.encoding,
            _dump_features(features),
            None if document.anchors is None else dumps(document.anchors),
            None if refs is None else dumps(refs),
            None if refs is None else packed(document.links),
            compressed(features.link_contexts) if features and features.link_contexts and refs else None,
            document.file and dumps(vars(document.file)),
        )

    def delete(self, url_id: int) -> None:
        for table in ("documents", "texts"):
            self._execute(f"DELETE FROM {table} WHERE audit = ? AND url_id = ?", url_id)

    def _column(self, name: str, url_id: int) -> Any | None:
        return self._scalar(f"SELECT {name} FROM documents WHERE audit = ? AND url_id = ?", url_id)

    def kind(self, url_id: int) -> str | None:
        return self._column("kind", url_id)

    def features(self, url_id: int) -> PageFeatures | None:
        return _load_features(self._column("look", url_id))

    def anchors(self, url_id: int) -> set[str] | None:
        text = self._column("anchors", url_id)
        return None if text is None else set(loads(text))

    def file(self, url_id: int) -> FileFeatures | None:
        return FileFeatures(**loads(text)) if (text := self._column("file", url_id)) else None

    def add_build_anchor(self, url_id: int, anchor: str) -> None:
        file = "json_insert(file, '$.build_may_add[#]', ?3)"
        self._execute(f"UPDATE documents SET file = {file} WHERE audit = ?1 AND url_id = ?2", url_id, anchor)

    def add_words(self, url_id: int, whole: PageFeatures) -> None:
        """For a page of which only the start was read."""
        look = "json_set(look, '$.words', json(?3), '$.media', ?4)"
        query = f"UPDATE documents SET look = {look} WHERE audit = ?1 AND url_id = ?2"
        self._execute(query, url_id, dumps(whole.words), whole.media)

    def links(self, url_id: int, chosen: bytes | None = None) -> Iterator[Link]:
        with decoding():
            yield from unpacked(self._column("links", url_id) or b"", chosen)

    def contexts(self, url_id: int) -> dict[str, list[str]]:
        with decoding():
            return decompressed(data) if (data := self._column("contexts", url_id)) else {}

    def refs(self, url_id: int) -> list[int]:
        return list(loads(self._column("targets", url_id) or "[]"))

    def has_links(self, url_id: int) -> bool:
        return bool(self._column("targets IS NOT NULL", url_id))

    def load(self, url_id: int) -> Document | None:
        query = "SELECT kind, anchors, look, base, encoding FROM documents WHERE audit = ? AND url_id = ?"
        for kind, anchors, look, base, encoding in self._execute(query, url_id):
            if features := _load_features(look):
                features.link_contexts = self.contexts(url_id)
            links, file = list(self.links(url_id)), self.file(url_id)
            return Document(kind, links, anchors and loads(anchors), features, base, encoding, file=file)
        return None

    def titles(self) -> dict[str, str]:
        """By URL."""
        return dict(self._execute(f"SELECT url, title FROM {_WITH_URL} AND title != ''"))

    def sources(self) -> Iterator[tuple[int, str, str, list[int]]]:
        """Id, URL, kind and refs of each document whose links were read."""
        query = f"SELECT url_id, url, kind, targets FROM {_WITH_URL} AND targets IS NOT NULL"
        return ((id_, url, kind, loads(refs)) for id_, url, kind, refs in self._execute(query))

    def page_ids(self) -> list[int]:
        """Of the pages whose links were read."""
        query = "SELECT url_id FROM documents WHERE audit = ? AND kind = 'page' AND targets IS NOT NULL"
        return list(self._scalars(query))

    def pages_beside(self, url: str) -> list[str]:
        """The pages before and after the URL in sort order, among those that were read with the login."""
        pages = (
            "SELECT url FROM urls WHERE audit = :audit AND status = 200 AND state = 'done' AND anonymous IS NOT 1 AND "
            "(SELECT kind = 'page' AND targets IS NOT NULL FROM documents WHERE audit = :audit AND url_id = urls.id)"
        )
        queries = (f"{pages} AND url < :url ORDER BY url DESC LIMIT 1", f"{pages} AND url > :url ORDER BY url LIMIT 1")
        return [page for query in queries for (page,) in self._db.execute(query, {"audit": self._audit, "url": url})]

    def page_urls(self) -> Iterator[str]:
        return self._scalars(f"SELECT url FROM {_WITH_URL} AND kind = 'page' AND targets IS NOT NULL")

    def with_repeated_text(self) -> Iterator[tuple[int, str, int]]:
        """Id, URL and digest of the pages that were read and share a digest, shortest URL first."""
        repeated = "SELECT digest FROM documents WHERE audit = ? GROUP BY digest HAVING count(*) > 1"
        query = f"SELECT url_id, url, digest FROM {_WITH_URL} AND targets IS NOT NULL AND digest IN ({repeated})"
        return self._execute(f"{query} ORDER BY length(url), url", self._audit)

    def unusual_pages(self) -> dict[int, PageFeatures]:
        """By id and without their words, those that may be a login form, a placeholder, an error or a redirect."""
        names = ("password", "placeholder", "forwards_to", "challenge", "says_missing")
        found = " OR ".join(f"instr(look, '\"{name}\":')" for name in names)
        query = f"SELECT url_id, json_replace(look, '$.words', json('[]')) FROM documents WHERE audit = ? AND ({found})"
        return {id_: PageFeatures(**loads(text)) for id_, text in self._execute(query)}

    def urls_with_digest(self, digest: int, limit: int) -> list[str]:
        """The first `limit` that were read."""
        return list(self._scalars(f"SELECT url FROM {_WITH_URL} AND digest = ? LIMIT ?", digest, limit))

    def median_length(self) -> int:
        pages = "FROM documents WHERE audit = ? AND length IS NOT NULL"
        query = f"SELECT length {pages} ORDER BY length LIMIT 1 OFFSET (SELECT count(*) / 2 {pages})"
        return self._scalar(query, self._audit) or 0

    def with_other_canonical(self) -> Iterator[tuple[int, str]]:
        """Id and canonical URL of each page that was read, and that names another URL as canonical."""
        canonical = "json_extract(look, '$.canonical')"
        return self._execute(
            f"SELECT url_id, {canonical} FROM {_WITH_URL} AND targets IS NOT NULL AND {canonical} != url"
        )

    def shells(self) -> Iterator[str]:
        """URLs of pages that are empty until their scripts run."""
        short = "SELECT url_id FROM documents WHERE audit = ? AND length < 400"
        query = f"SELECT url FROM {_WITH_URL} AND url_id IN ({short}) AND json_extract(look, '$.shell')"
        return self._scalars(query, self._audit)

    def possible_error_pages(self) -> set[int]:
        return set(self._scalars("SELECT url_id FROM documents WHERE audit = ? AND gives_cause"))

    def short_or_repeated(self, shorter_than: float, whole_under: int) -> Iterator[str]:
        """URLs of pages that look like an error page, are very short, or have the whole text of another page."""
        repeated = "SELECT digest FROM documents WHERE audit = ? AND length < ? GROUP BY digest HAVING count(*) > 1"
        query = f"SELECT url FROM {_WITH_URL} AND (gives_cause OR length < ? OR digest IN ({repeated}))"
        return self._scalars(query, shorter_than, self._audit, whole_under)


class Probes(AuditTable):
    """Responses for addresses that don't exist, which show what a site's error page looks like."""

    def save(self, probe: Probe) -> None:
        values = (probe.place, probe.url, probe.final_url, probe.status, _dump_features(probe.features))
        self._execute("INSERT OR REPLACE INTO probes VALUES (?, ?, ?, ?, ?, ?, ?)", *values, probe.redirect_kind)

    def all(self) -> list[Probe]:
        rows = self._execute("SELECT * FROM probes WHERE audit = ? ORDER BY folder")
        return [
            Probe(place, url, end, status, _load_features(look), kind)
            for _, place, url, end, status, look, kind in rows
        ]


class Texts(AuditTable):
    """The Markdown of pages, kept until the verdicts show which to export."""

    def save(self, url_id: int, markdown: str) -> None:
        self._execute("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", url_id, zlib.compress(markdown.encode()))

    def get(self, url_id: int) -> str | None:
        data = self._scalar("SELECT markdown FROM texts WHERE audit = ? AND url_id = ?", url_id)
        with decoding():
            return None if data is None else zlib.decompress(data).decode()

    def pages_without(self) -> list[int]:
        """The pages that were read by a run that kept no text."""
        pages = "SELECT url_id FROM documents WHERE audit = ? AND kind = 'page' AND targets IS NOT NULL"
        return list(self._scalars(f"{pages} EXCEPT SELECT url_id FROM texts WHERE audit = ?", self._audit))

    def ids(self) -> Iterator[int]:
        return self._scalars("SELECT url_id FROM texts WHERE audit = ?")
