"""What the last audit of the site can save this one."""

from __future__ import annotations

import time
from email.utils import parsedate_to_datetime

from linkaudit.core import urls
from linkaudit.core.models import PDF_TYPE, Document, FetchResult, Need, Target
from linkaudit.core.options import Options
from linkaudit.core.options.values import seconds_in
from linkaudit.crawl.frontier import lacking
from linkaudit.crawl.job import Fetch
from linkaudit.crawl.session import AuditContext
from linkaudit.store import Store


def memory_for(session: AuditContext, spider_needs_bodies: bool) -> PreviousAudit | None:
    """A page's links are reused only if this version read them, as the same visitor, with no script run."""
    audits = session.store.database.audits
    # The start URL's redirects are yet to be seen, so audits are matched by what was typed.
    earlier = (record for record in reversed(audits.all()) if record.id < session.record.id and record.summary)
    last = next((one for one in earlier if one.options["url"] == session.record.options["url"]), None)
    if last is None:
        return None
    if any(last.options.get(name) != session.record.options.get(name) for name in ("has_login", "fingerprint")):
        return None
    is_alike = all(
        last.options.get(name) == session.record.options.get(name) for name in ("version", "user_agent", "render")
    )
    may_reuse = is_alike and session.options.render == "off" and not (spider_needs_bodies or session.folder)
    return PreviousAudit(Store(session.store.database, last.id), session.options, may_reuse)


class PreviousAudit:
    def __init__(self, previous: Store, options: Options, may_reuse_pages: bool) -> None:
        self._previous = previous
        self._may_reuse_pages = may_reuse_pages
        self._needs_text = bool(options.pages_out)
        self._trusted_for = seconds_in(options.cache_external) if options.cache_external else 0.0
        failed = previous.results.urls_that_failed() if self._trusted_for else ()
        self._failed = set(map(urls.without_fragment, failed))

    def unchanged_if(self, fetch: Fetch) -> tuple[Target, dict[str, str]] | None:
        """The page as it was last time, and the headers that ask whether it still is so."""
        if not (self._may_reuse_pages and fetch.on_site and fetch.target.need & (Need.CRAWL | Need.STYLE)):
            return None
        old = self._previous.targets.find(fetch.url)
        result = old and old.result
        if not old or not result or result.status != 200 or result.trouble or result.anonymous != fetch.anonymous:
            return None
        if fetch.target.need & Need.SITEMAP or result.content_type == PDF_TYPE:
            return None
        documents = self._previous.documents
        if not documents.has_links(old.id) or (
            self._needs_text and result.is_html and not self._previous.texts.get(old.id)
        ):
            return None
        if fetch.host_is_soft and (features := documents.features(old.id)) and features.words is None:
            return None
        if result.etag:
            return old, {"If-None-Match": result.etag}
        return (old, {"If-Modified-Since": result.modified}) if result.modified and _is_settled(result) else None

    def document(self, old: Target) -> Document | None:
        document = self._previous.documents.load(old.id)
        if document and self._needs_text:
            document.markdown = self._previous.texts.get(old.id)
        return document

    def recent_answer(self, fetch: Fetch) -> tuple[FetchResult, Document | None] | None:
        """A good answer from another host that `cache_external` says to trust."""
        if not self._trusted_for or fetch.on_site or fetch.url in self._failed or fetch.target.rounds:
            return None
        old = self._previous.targets.find(fetch.url)
        result = old and old.result
        if not old or not result or result.trouble or not result.status or result.status >= 400:
            return None
        if time.time() - (result.answered or 0) > self._trusted_for or fetch.target.need & Need.SITEMAP:
            return None
        return None if lacking(fetch.target.need, result, on_site=False) else (result, self.document(old))


def _is_settled(result: FetchResult) -> bool:
    """Last-Modified counts whole seconds, so a page fetched in the second that it changed may have changed again."""
    try:
        return parsedate_to_datetime(result.modified or "").timestamp() + 1 <= (result.answered or 0)
    except (ValueError, OverflowError):
        return False
