"""What is done about outside links once every link has a result. Each step runs once."""

from collections.abc import Callable
from dataclasses import dataclass

from linkaudit.checks.context import AuditContext
from linkaudit.checks.controls import https_twin
from linkaudit.checks.links import LinkChecker, is_gone
from linkaudit.checks.verdicts import works
from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import FetchResult, Outcome, Target
from linkaudit.crawl.outside.moved import MovedPages
from linkaudit.crawl.queue.frontier import Frontier
from linkaudit.crawl.scope.filters import OTHER_SCHEME, UrlFilter
from linkaudit.crawl.tasks import Tasks


@dataclass
class FollowUp:
    _context: AuditContext
    _frontier: Frontier
    _filter: UrlFilter
    _tasks: Tasks
    _moved: MovedPages

    def steps(self) -> list[Callable[[], None]]:
        return [self._check_mail_and_try_https, self._find_moved_pages]

    def _check_mail_and_try_https(self) -> None:
        """An http link that failed at once has had its twin requested already. These redirect, or are soft 404s."""
        if targets := [one for one in self._context.store.targets.under("mailto:") if one.need & Markup.LINKED]:
            self._tasks.start(self._check_mail(targets))
        for _, chain in self._failed("http://"):
            self._frontier.require_controls(https_twin(chain[0], self._context.site), 1)

    async def _check_mail(self, targets: list[Target]) -> None:
        from linkaudit.crawl.outside import mail  # it imports email-validator

        wanted = [one for one in targets if self._filter.refusal_by_options(one.url, one.need) == OTHER_SCHEME]
        links = {one.url: not self._filter.as_outside(one.need) for one in wanted}
        failures = await mail.failures_of(links, self._context.site)
        for target in wanted:
            self._frontier.set_result(target, FetchResult(failure=failures.get(target.url, OTHER_SCHEME)))

    def _find_moved_pages(self) -> None:
        site = self._context.site
        dead = [chain for outcome, chain in self._failed("http") if is_gone(outcome) and not site.owns(chain[-1].url)]
        if chains := [chain for chain in dead if urls.last_segment(chain[0].url)]:
            self._tasks.start(self._moved.find(chains))

    def _failed(self, prefix: str) -> list[tuple[Outcome, list[Target]]]:
        context = self._context
        targets = context.store.targets.under(prefix, outside=f"{urls.origin_of(context.site.home)}/")
        links = [one for one in targets if one.need & Markup.LINKED and one.was_requested]
        checks = map(LinkChecker(context, None).check, links) if links else ()
        return [(checked.outcome, chain) for checked, chain in checks if not works(checked.outcome)]
