"""Requests that wait until the links have results: a longer timeout, the pages of earlier audits, and probes."""

from collections.abc import Iterator

from linkaudit.core.errors import Exit
from linkaudit.core.flags import Need
from linkaudit.core.models import Target
from linkaudit.crawl.hosts import retries
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.queue.seeds import request_earlier_pages
from linkaudit.results.summary.model import Stop

_RESULTS_BEFORE_EARLY_PROBES = 200


class LastSteps(CrawlPart):
    """Each step may queue work, and is called again when that is done."""

    def _set_up(self) -> None:
        self.exported_urls: list[str] | None = None  # until they are requested
        self._last_tries: Iterator[Target] = iter(())
        self._next_early_probes = _RESULTS_BEFORE_EARLY_PROBES

    def retry_slow_page(self) -> None:
        try:
            if (target := next(self._last_tries, None)) is None:
                self._last_tries = retries.last_tries(self.context)
                target = next(self._last_tries, None)
        except TimeoutError:
            self.crawl.stop(Stop("too many pages of the site timed out; try a longer --timeout", Exit.FAILED))
            return
        if target:
            target.need |= Need.LAST_TRY
            self.crawl.frontier.requeue(target)

    def request_earlier_pages(self) -> None:
        if self.exported_urls is not None:
            request_earlier_pages(self.context, self.crawl.frontier, self.exported_urls, self.crawl.has_own_rules)
            self.exported_urls = None
            self.crawl.budget.advance()

    def probe(self, results: int) -> None:
        """`results` counts those of the audit."""
        self._start_probes(self.crawl.prober.places_due(results))
        if not self.crawl.tasks:
            self.crawl.frontier.retry(self.crawl.prober.pages_to_compare())

    def probe_early(self, results: int) -> None:
        """While the slowest hosts are awaited, the others are probed."""
        if results >= self._next_early_probes and self.crawl.hosts.waits_for_few_hosts:
            self._next_early_probes = 2 * results  # it goes through all of them
            self._start_probes(self.crawl.prober.places_due(results, self._is_on_finished_host))

    def _is_on_finished_host(self, url: str) -> bool:
        return url not in self.site and not self.crawl.hosts.queue_for(url, on_site=False).host.has_work

    def _start_probes(self, links: dict[str, str]) -> None:
        for place, link in links.items():
            self.crawl.tasks.start(self.crawl.prober.probe(place, link))
