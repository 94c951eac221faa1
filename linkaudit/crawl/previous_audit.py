"""Reusing what the last audit of the site downloaded."""

import time
from email.utils import parsedate_to_datetime
from typing import Self

from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import PDF_TYPE, FetchResult, Target
from linkaudit.crawl.hosts.retries import unmet_needs
from linkaudit.crawl.job import Job
from linkaudit.options import Options
from linkaudit.store import Store


class PreviousAudit:
    def __init__(self, store: Store, options: Options, may_reuse_pages: bool) -> None:
        self._store = store
        self._may_reuse_pages = may_reuse_pages
        self._needs_text = bool(options.pages_out)
        self._cache_seconds = options.cache_external.seconds if options.cache_external else 0.0
        self._failed = set(map(urls.without_fragment, store.results.urls_that_failed() if self._cache_seconds else ()))

    @classmethod
    def find(cls, context: AuditContext, spider_needs_bodies: bool) -> Self | None:
        """A page's links are reused only if this version read them, as the same visitor, with no script run."""
        record, database = context.record, context.store.database
        # The start URL's redirects are not known yet, so audits are matched by the URL as given.
        earlier = (one for one in reversed(database.audits.all()) if one.id < record.id and one.summary)
        last = next((one for one in earlier if one.options["url"] == record.options["url"]), None)

        def has_same(*names: str) -> bool:
            return last is not None and all(last.options.get(name) == record.options.get(name) for name in names)

        if last is None or not has_same("has_login", "fingerprint"):
            return None
        is_static = context.options.render == "off" and not (spider_needs_bodies or context.folder)
        return cls(Store(database, last.id), context.options, is_static and has_same("version", "user_agent", "render"))

    def conditions_for(self, job: Job) -> tuple[Target, dict[str, str]] | None:
        """The page as it was last time, and the headers of a conditional request for it."""
        if not (self._may_reuse_pages and job.on_site and job.need & (Need.CRAWL | Markup.STYLE)):
            return None
        old, documents = self._store.targets.find(job.url), self._store.documents
        result = old and old.result
        if not old or not result or result.status != 200 or result.failure or result.anonymous != job.anonymous:
            return None
        if job.need & Markup.SITEMAP or result.content_type == PDF_TYPE or not documents.has_links(old.id):
            return None
        if self._needs_text and result.is_html and not self._store.texts.get(old.id):
            return None
        if job.has_soft_404s and (features := documents.features(old.id)) and features.words is None:
            return None
        if result.etag:
            return old, {"If-None-Match": result.etag}
        return (old, {"If-Modified-Since": result.modified}) if result.modified and _is_reliable(result) else None

    def result_of(self, old: Target) -> FetchResult:
        """With its document."""
        assert old.result is not None
        document = self._store.documents.load(old.id)
        if document and self._needs_text:
            document.markdown = self._store.texts.get(old.id)
        return old.result._replace(document=document)

    def unchanged(self, old: Target, new: FetchResult) -> FetchResult:
        """For a 304."""
        return self.result_of(old)._replace(
            seconds=new.seconds, answered=None, served=new.served, observed=new.observed, sent_at=new.sent_at
        )

    def cached(self, target: Target, on_site: bool) -> FetchResult | None:
        """A good result from another host that is recent enough for `cache_external`."""
        if not self._cache_seconds or on_site or target.url in self._failed or target.rounds:
            return None
        old = self._store.targets.find(target.url)
        result = old and old.result
        if not old or not result or result.failure or not result.status or result.status >= 400:
            return None
        if time.time() - (result.answered or 0) > self._cache_seconds or target.need & Markup.SITEMAP:
            return None
        return None if unmet_needs(target, result, on_site=False) else self.result_of(old)


def _is_reliable(result: FetchResult) -> bool:
    """Last-Modified counts whole seconds, so a page fetched in the second that it changed may have changed again."""
    try:
        return parsedate_to_datetime(result.modified or "").timestamp() + 1 <= (result.answered or 0)
    except (ValueError, OverflowError):
        return False
