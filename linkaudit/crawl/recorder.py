"""Storing a result together with its links and the targets that they add."""

from collections.abc import Iterable
from functools import partial
from typing import Protocol

from scrapy.http import Response

from linkaudit.checks.controls import controls_for
from linkaudit.checks.soft404 import comparison
from linkaudit.core import urls
from linkaudit.core.flags import LinkKind, Markup, Need, Observed
from linkaudit.core.models import Document, FetchResult, Link, PageFeatures, Target, Verdict
from linkaudit.crawl.job import Job
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.queue.link_resolver import every_page
from linkaudit.crawl.scope.traps import trap_in_page
from linkaudit.detect import login
from linkaudit.parsers.html.links import address_in_refresh


class SpiderRules(Protocol):
    """What a spider decides."""

    @property
    def inspects_pages(self) -> bool: ...

    def sitemap_entries(self, entries: Iterable[Link]) -> Iterable[Link]: ...

    def pages_to_read(
        self, response: Response, source: Target, candidates: dict[str, str]
    ) -> Iterable[tuple[str, int | None]]: ...


class Recorder(CrawlPart):
    def record(
        self, job: Job, target: Target, result: FetchResult, response: Response | None
    ) -> tuple[FetchResult, bool]:
        """Returns the final result, and whether it is a page whose links were read. Commits nothing."""
        document, was_read = result.document, False
        if result.has_body or result.features:
            result = result._replace(served=result.served | Need.MET_BY_PARSING | (target.need & Need.CRAWL))
        if document and (features := document.features):
            refs = None
            if response is not None and self._is_wanted(target, result, features):
                if trap := trap_in_page(self.store, target, document, features):
                    result = result._replace(failure=trap)
                elif not self.crawl.content.is_content(target, document, features, response):
                    result = result._replace(observed=result.observed | Observed.NOT_CONTENT)
                else:
                    refs, was_read = self._read_links(target, result, document, response), True
            self._save_page(target, document, features, refs)
            if refs is not None and (features.vocabulary or target.is_sampled):
                is_new = self.crawl.sampler.note_page(target, features, self.crawl.links.url_ids(refs))
                result = result if is_new else result._replace(observed=result.observed | Observed.REPEATED)
        elif document and document.kind != "sitemap":
            refs = self.crawl.links.resolve(target, document, every_page, target.depth + 1)
            self.store.documents.save(target.id, document, refs)
        elif target.rounds and not document:
            self.store.documents.delete(target.id)
        self.crawl.budget.note(target, was_read)
        if target.need & Need.START_URL:
            self.crawl.seeds.on_result(target, result, was_read)
        self.crawl.frontier.finish(target, result)
        self.crawl.frontier.require_controls(controls_for(target, result, self.site), target.depth)
        if target.need & Need.SAMPLED and not was_read:
            self.crawl.sampler.note_other(target, result)
        if job.on_site or target.need & (Need.CRAWL | Markup.SITEMAP):
            self.crawl.budget.advance()
        return result, was_read

    def _is_wanted(self, target: Target, result: FetchResult, features: PageFeatures) -> bool:
        is_page = bool(target.need & Need.CRAWL) and result.is_html and self.crawl.budget.allows(target)
        return is_page and not self._is_error_page(target, result, features)

    def _is_error_page(self, target: Target, result: FetchResult, features: PageFeatures) -> bool:
        """The relative links of a page that is served for every path would lead ever deeper."""
        if login.is_denial(target.url, features, self.credentials.apply_to(target.url)):
            return True
        if features.placeholder and not self.site.is_folder:
            return True
        if target.need & Need.START_URL:
            start = self.context.start.url
            is_login = start is not None and login.leads_to_login(start, target.url, features, is_permanent=False)
            return is_login or not result.size
        outcome = self.crawl.prober.compare(target.url, target.url, features)
        return outcome is not None and outcome.verdict == Verdict.BROKEN

    def _read_links(self, target: Target, result: FetchResult, document: Document, response: Response) -> list[int]:
        """Returns their refs."""
        if result.refresh and (address := address_in_refresh(result.refresh)):
            document.links = [*document.links, Link(address, LinkKind.PAGE, "header")]
        choose = partial(self.crawl.rules.pages_to_read, response, target)
        flags = 0 if target.is_sampled else Need.FROM_CONTENT
        refs = self.crawl.links.resolve(target, document, choose, target.depth + 1, flags)
        self.crawl.pages_read += 1
        if document.markdown is not None:
            self.store.texts.save(target.id, document.markdown)
        return refs

    def _save_page(self, target: Target, document: Document, features: PageFeatures, refs: list[int] | None) -> None:
        """`refs` is None unless its links were read."""
        if refs is None:
            self.crawl.redactor.features(document)
        if features.forwards_to:  # a link's fragment is looked for there
            features.forwards_to = self.crawl.redactor.url(features.forwards_to)
            if refs is not None or target.need & Need.ANCHORS:
                known = self.crawl.frontier.look_up(urls.without_fragment(features.forwards_to))
                self.crawl.frontier.require(known, Need.ANCHORS, target.depth + 1)
        self.store.documents.save(target.id, document, refs, comparison.looks_like_error_page(target.url, features))
