"""One run of an audit: its parts, put together, and its course from start to stop."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from itertools import islice
from typing import Protocol

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from linkaudit import signals
from linkaudit.checks.evaluate import AuditResult
from linkaudit.checks.summary import Stop, Summary
from linkaudit.checks.unsafe import Risk
from linkaudit.checks.verdicts import trouble_with
from linkaudit.core import urls
from linkaudit.core.errors import Exit, LinkauditError
from linkaudit.core.models import FetchResult, Need, Reason, Verdict
from linkaudit.core.options.values import verdicts_in
from linkaudit.crawl.budget import Budget
from linkaudit.crawl.cookies import Cookies
from linkaudit.crawl.filters import UNSAFE, UrlFilter
from linkaudit.crawl.frontier import Frontier, trap
from linkaudit.crawl.hosts import Hosts
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.crawl.job import Fetch
from linkaudit.crawl.link_resolver import LinkResolver
from linkaudit.crawl.login import LoginMonitor
from linkaudit.crawl.outages import Health
from linkaudit.crawl.previous_audit import memory_for
from linkaudit.crawl.probes import Prober
from linkaudit.crawl.recheck import queue_problems, read_again
from linkaudit.crawl.recorder import Follower, Recorder
from linkaudit.crawl.redaction import Redactor
from linkaudit.crawl.resume import Mode
from linkaudit.crawl.retries import hops_to_ask_again
from linkaudit.crawl.robots import DISALLOWED, Robots
from linkaudit.crawl.seeds import Seeds
from linkaudit.crawl.session import AuditContext
from linkaudit.crawl.slow_pages import SlowPages
from linkaudit.crawl.tasks import Tasks
from linkaudit.download.resolver import Resolver
from linkaudit.reports.pages import exported_urls
from linkaudit.store.database import StoreError
from linkaudit.store.state import LOGIN_EXPIRED_SINCE

logger = logging.getLogger(__name__)

_ANSWERS_PER_COMMIT = 16


class Driver(Follower, Protocol):
    """What an audit asks of its spider."""

    def request_for(self, fetch: Fetch) -> Request: ...

    def is_subclassed(self) -> bool: ...


class Audit:
    def __init__(
        self, crawler: Crawler, session: AuditContext, driver: Driver, should_crawl: Callable[[str], bool] | None
    ):
        self._signals = crawler.signals
        self.backoff = crawler.settings.getfloat("LINKAUDIT_BACKOFF")
        self.session = session
        self.options = options = session.options
        self.site = site = session.site
        self.store = store = session.store
        self.resolver = Resolver(options.timeout)
        self.request_for = driver.request_for
        has_own_rules = driver.is_subclassed()
        self.memory = memory_for(session, spider_needs_bodies=has_own_rules)

        self.wake_engine: Callable[[], None] = lambda: None  # the scheduler puts the real one here
        self.hosts = hosts = Hosts(options, lambda: self.wake_engine())
        self.tasks = Tasks(hosts, self.fail)
        self.url_filter = url_filter = UrlFilter(options, site, session.credentials, should_crawl)
        self.redactor = Redactor(session.credentials, url_filter)
        self.cookies = Cookies(store.state, session.credentials, session.record.options.get("salt") or "")
        holds_pages = options.max_pages is not None or options.max_depth is not None
        self.frontier = frontier = Frontier(store.targets, site, url_filter, hosts, holds_pages, has_own_rules)
        self.internal = internal = InternalRequests(site, hosts, url_filter, driver.request_for)
        self.robots = Robots(internal, url_filter, hosts.site, is_obeyed=not (options.ignore_robots or site.is_folder))
        self.prober = Prober(session, internal, url_filter, self.robots)
        self.budget = Budget(options, store, frontier)
        self._link_resolver = link_resolver = LinkResolver(frontier, store.targets, site, self.redactor)
        self._seeds = Seeds(session, frontier, link_resolver, url_filter)
        self._recorder = Recorder(session, frontier, link_resolver, self._seeds, self.budget, self.prober, driver)
        self._health = Health(hosts.site, frontier, internal, self.tasks, self.record, self.backoff)
        self._login = LoginMonitor(store, internal, self.tasks, self.redactor, self.prober.may_request, self.halt)
        self._slow_pages = SlowPages(store.targets, site)
        self._exported_urls = exported_urls(options.pages_out) if options.pages_out else []

        self.began = time.monotonic()
        self.answers = 0
        self.pages_read_before = 0  # by earlier runs
        self.is_done = False
        self.stop: Stop | None = None
        self.result: AuditResult | None = None
        self.summary: Summary | None = None

    def begin(self) -> None:
        mode, store = self.session.mode, self.store
        if mode == Mode.REPORT:
            self.is_done = True
            return
        self.commit()  # so that a rollback can't remove the audit itself
        if mode == Mode.RESUME and store.targets.last_id:
            self.frontier.resume()
            # What failed through no fault of its own gets another chance.
            for target in store.targets.failed_for(Reason.UNREACHABLE, Reason.RATE_LIMITED, Reason.BLOCKED):
                self.frontier.requeue(target)
            for target in store.targets.failed_for(Reason.TIMEOUT):
                if target.result and not target.result.method:
                    self.frontier.requeue(target)
            if since := store.state.get(LOGIN_EXPIRED_SINCE):
                answered = store.targets.answered_since(float(since))
                read_again(store, self.frontier, [target.id for target in answered if target.url in self.site])
                store.state.delete(LOGIN_EXPIRED_SINCE)
        elif mode == Mode.RECHECK and (previous := store.previous()):
            queue_problems(store, previous, self.site, self.frontier, verdicts_in(self.options.show))
            self._seeds.plant_folder()
        else:
            self._seeds.plant()
        if self.options.pages_out:
            read_again(store, self.frontier, store.texts.pages_without())
        self.budget.pages_read = self.pages_read_before = store.documents.pages_read()
        self._health.proofs = list(islice((url for _, url, kind, _ in store.documents.sources() if kind == "page"), 1))
        self.budget.advance()

    def clear_for_request(self, fetch: Fetch) -> bool:
        """Whether the fetch at the head of its lane may go now. If not, its host is gated, or it has been answered."""
        url, need, host = fetch.url, fetch.target.need, fetch.lane.host
        origin = urls.origin_of(url)
        refusal = UNSAFE if self.url_filter.risk(url, need) == Risk.UNSAFE else host.given_up
        fetch.anonymous = self.url_filter.is_anonymous(url, need)
        fetch.tries_left = 0 if need & Need.LAST_TRY else fetch.tries_left
        if not refusal and fetch.on_site and not need & Need.SITEMAP:
            if not self.robots.is_known(origin):
                self.tasks.start(self.robots.load(origin), threshold=host)
                return False
            if not self.robots.allows(url):
                refusal = DISALLOWED
            elif need & Need.CRAWL and fetch.target.depth and self._recorder.variants.is_exhausted(url):
                refusal = trap("endless variants of one page")
        if refusal:
            fetch.result = FetchResult(trouble=refusal)
            self.record(fetch.lane.fetches.popleft())
            return False
        if self.memory and (recent := self.memory.recent_answer(fetch)):
            fetch.result, fetch.document = recent
            self.record(fetch.lane.fetches.popleft())
            return False
        if need & Need.CHECK_SOFT_404 and not need & Need.START_URL and self.prober.is_due(origin, fetch.on_site):
            self.tasks.start(self.prober.probe(f"{origin}/"), threshold=host)
            return False
        fetch.host_is_soft = self.prober.soft_probe(url) is not None
        fetch.may_be_read_as_pdf = self.options.pdf and fetch.on_site and self.url_filter.may_read(url)
        return True

    def answered(self, fetch: Fetch, response: Response | None) -> None:
        """The middlewares are done with the fetch."""
        if fetch.reply:
            if not fetch.reply.done():
                fetch.reply.set_result(response or Response(fetch.url))
        elif not (fetch.on_site and not self.site.is_folder and self._health.holds_back(fetch)):
            self.record(fetch, response)

    def record(self, fetch: Fetch, response: Response | None = None) -> None:
        if self.stop:
            return
        try:
            self._recorder.record(fetch, response)
        except StoreError as error:
            self.fail(error)
            return
        if (
            fetch.on_site
            and fetch.result.method
            and not fetch.anonymous
            and self.session.credentials.apply_to(fetch.url)
            and not self.site.is_folder
        ):
            self._login.note(fetch, fetch.document)
        self.answers += 1
        if self.answers % _ANSWERS_PER_COMMIT == 0:
            self.commit()
        trouble = trouble_with(fetch.result, fetch.on_site)
        self.send(
            signals.checked,
            url=self.site.shown(fetch.url),
            status_code=fetch.result.status,
            verdict=trouble.verdict if trouble else Verdict.OK,
            error=trouble.error if trouble else None,
        )

    def send(self, signal: object, **arguments: object) -> None:
        """Scrapy only logs an exception in a signal's handler."""
        for _, result in self._signals.send_catch_log(signal, **arguments):
            if isinstance(result, Failure):
                self.fail(result.value or RuntimeError(), is_logged=True)

    def commit(self, is_last: bool = False) -> None:
        database = self.store.database
        if database.path and (is_last or database.connection.in_transaction) and self.session.mode != Mode.REPORT:
            try:
                self.cookies.save(is_last)
                database.audits.touch(self.store.audit, self.site.home)
                database.commit()
            except StoreError as error:
                self.fail(error)

    def has_work(self) -> bool:
        return not self.stop and (self.frontier.pending > 0 or bool(self.tasks))

    def find_more_work(self) -> bool:
        """With the queue empty, what was left for the end. False once the audit is done."""
        if self.is_done:
            return False
        for id_ in hops_to_ask_again(self.store.targets):
            self.frontier.ask_again(id_)
        self.budget.advance()
        for step in (self._retry_slow_page, self._check_exported_pages, self._probe_folders, self._check_login):
            if not self.has_work() and not self.hosts.site.given_up:
                step()
        self.is_done = not self.has_work()
        return not self.is_done

    def _retry_slow_page(self) -> None:
        if target := self._slow_pages.next():
            target.need |= Need.LAST_TRY
            self.frontier.requeue(target)
        elif self._slow_pages.gave_up:
            self.halt(Stop("too many pages of the site timed out; try a longer --timeout", Exit.FAILED))

    def _check_exported_pages(self) -> None:
        """A page that nothing links to any more keeps its file in pages_out, unless it is gone."""
        while self._exported_urls:
            url = self.site.unshown(self._exported_urls.pop())
            if url in self.site and not (known := self.frontier.look_up(url)).id:
                self.frontier.want(known, Need.CHECK_SOFT_404, 0)

    def _probe_folders(self) -> None:
        for folder in self.prober.folders_due():
            self.tasks.start(self.prober.probe(folder))

    def _check_login(self) -> None:
        if self.session.credentials:
            self._login.on_idle()

    def free_caches(self) -> None:
        self._link_resolver.forget()

    def halt(self, stop: Stop) -> None:
        """The first cause stands."""
        self.stop = self.stop or stop
        self.tasks.cancel()
        self.resolver.close()

    def fail(self, error: BaseException, is_logged: bool = False) -> None:
        if isinstance(error, StoreError):
            self.store.database.rollback()
            error = self.store.database.explain(error)
        elif not isinstance(error, LinkauditError):
            if not is_logged:
                logger.error("A bug in linkaudit, or in code that extends it", exc_info=error)
            error = LinkauditError(f"an internal error stopped the audit ({type(error).__name__})")
        self.halt(Stop(str(error), Exit.FAILED))
