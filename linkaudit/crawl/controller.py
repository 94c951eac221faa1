"""One run of an audit's crawl: which job is next, what its result adds, and when the crawl ends."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from twisted.python.failure import Failure as HandlerFailure

from linkaudit import signals
from linkaudit.checks.context import AuditContext, Mode
from linkaudit.checks.controls import https_twin
from linkaudit.checks.verdicts import response_outcome
from linkaudit.core import urls
from linkaudit.core.errors import LinkauditError
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, FetchResult, Target
from linkaudit.crawl.hosts import retries
from linkaudit.crawl.hosts.limiter import HostLimiter, HostQueue
from linkaudit.crawl.hosts.outages import OutageMonitor
from linkaudit.crawl.internal_requests import InternalRequests
from linkaudit.crawl.job import Job
from linkaudit.crawl.last_steps import LastSteps
from linkaudit.crawl.outside.github import GitHub
from linkaudit.crawl.outside.rotation import Rotation
from linkaudit.crawl.previous_audit import PreviousAudit
from linkaudit.crawl.probes import Prober
from linkaudit.crawl.queue.budget import Budget
from linkaudit.crawl.queue.frontier import Frontier
from linkaudit.crawl.queue.link_resolver import LinkResolver
from linkaudit.crawl.queue.seeds import Seeds
from linkaudit.crawl.recorder import Recorder, SpiderRules
from linkaudit.crawl.scope.content import ContentFilter
from linkaudit.crawl.scope.filters import UrlFilter
from linkaudit.crawl.scope.robots import Robots
from linkaudit.crawl.scope.sampling import Sampler
from linkaudit.crawl.session.action_guard import ActionGuard
from linkaudit.crawl.session.cookies import Cookies
from linkaudit.crawl.session.login_pages import LoginPages
from linkaudit.crawl.session.monitor import LoginMonitor
from linkaudit.crawl.session.new_visitor import NewVisitor
from linkaudit.crawl.session.redaction import Redactor
from linkaudit.crawl.session.toolbars import Toolbars
from linkaudit.crawl.tasks import BytesInFlight, Tasks
from linkaudit.results.evaluate import AuditResult
from linkaudit.results.summary.model import INTERRUPTED, Stop
from linkaudit.store.database import StoreError

logger = logging.getLogger(__name__)

_RESULTS_PER_COMMIT = 16


class Crawl:
    def __init__(
        self,
        context: AuditContext,
        signal_manager: SignalManager,
        rules: SpiderRules,
        should_crawl: Callable[[str], bool] | None,
        backoff: float,
    ) -> None:
        self.context = context
        self.rules = rules
        self.has_own_rules = rules.inspects_pages
        self.should_crawl = should_crawl
        self.backoff = backoff
        self._signals = signal_manager
        self._store = context.store

        self.hosts = HostLimiter(context.options)
        self.tasks = Tasks(self)
        self.bodies = BytesInFlight()
        self.robots = Robots(self)
        self.filter = UrlFilter(self)
        self.redactor = Redactor(self)
        self.cookies = Cookies(self)
        self.internal = InternalRequests(self)
        self.previous = PreviousAudit.find(context, spider_needs_bodies=self.has_own_rules)
        self.frontier = Frontier(self)
        self.prober = Prober(self)
        self.sampler = Sampler(self)
        self.budget = Budget(self)
        self.content = ContentFilter(self)
        self.links = LinkResolver(self)
        self.seeds = Seeds(self)
        self.recorder = Recorder(self)
        self.login = LoginMonitor(self)
        self.outages = OutageMonitor(self)
        self.new_visitor = NewVisitor(self)
        self.toolbars = Toolbars(self)
        self.login_pages = LoginPages(self)
        self.guard = ActionGuard(self)
        self.github = GitHub(self)
        self.rotation = Rotation(self)
        self.last_steps = LastSteps(self)

        self.pages_read = len(context.store.documents.page_ids())
        self.pages_read_before = 0  # by earlier runs
        self.started = time.monotonic()
        self.checked = 0
        self.is_done = context.mode == Mode.REPORT
        self.stopped: Stop | None = None
        self.result: AuditResult | None = None

    def start(self, exported_urls: list[str]) -> None:
        """`exported_urls` are the pages that have a file in pages_out."""
        if self.is_done:
            return
        self.commit()  # so that a rollback can't remove the audit itself
        if self.context.options.login:
            self.tasks.start(self.login.log_in(), pause=self.hosts.site)
        self.seeds.start(exported_urls)
        self.pages_read = self.pages_read_before = len(self._store.documents.page_ids())
        self.outages.control_pages = list(islice(self._store.documents.page_urls(), 1))
        self.budget.advance()

    def next_job(self) -> Job | None:
        while not (self.stopped or self.bodies.is_full) and (job := self.hosts.acquire(self._new_job)):
            given_up = self.hosts.queue_of(job).host.given_up
            if given_up is None:
                return job
            self.record(job, FetchResult("GET", failure=given_up))  # it was waiting for a retry
        return None

    def _new_job(self, queue: HostQueue) -> Job | None:
        """Targets that need no request are recorded on the way."""
        while not queue.host.paused and not self.stopped and (target := self._peek(queue)):
            url, need = target.url, target.need
            origin, on_site, given_up = urls.origin_of(url), url in self.context.site, queue.host.given_up
            if on_site and not given_up and not need & Markup.SITEMAP and self.robots.is_due(origin):
                self.tasks.start(self.robots.load(origin), pause=queue.host)
                break
            refusal = self.filter.refusal(url, need) or given_up or (self.content.refusal(target) if on_site else None)
            is_guarded = on_site and not refusal and bool(self.context.credentials) and not self.context.site.is_folder
            if is_guarded and self.toolbars.is_due(target):
                self.tasks.start(self.toolbars.compare(url), pause=queue.host)
                break
            is_for_github = self.frontier.is_for_github(url, need)
            if not (on_site or is_for_github) and self.rotation.is_due(url, queue):
                self.tasks.start(self.rotation.sort(queue), pause=queue.host)
                break
            is_own = on_site or self.context.site.is_remapped(url)
            result = FetchResult(failure=refusal) if refusal else self.previous and self.previous.cached(target, is_own)
            result = result or (self.guard.result_for(target) if is_guarded else None)
            is_compared = need & Need.CHECK_SOFT_404 and not need & Need.START_URL
            if not result and is_compared and self.prober.is_root_due(url, on_site):
                self.prober.probe_root(url, queue.host)
                break
            queue.targets.popleft()
            if on_site and not result and (refusal := self.login_pages.refusal(target)):
                result = FetchResult(failure=refusal)
            if is_guarded and not result and self.guard.holds(target, queue):
                continue
            job = self._job_for(target, queue, on_site)
            if queue.host.is_silent:  # so that the two time out together
                self.frontier.require_controls(https_twin(target, self.context.site), target.depth)
            if result:
                self.save(job, result)
            elif is_for_github:
                self.github.check(job)
            else:
                return job
        return None

    def _peek(self, queue: HostQueue) -> Target | None:
        self.guard.release()
        return self.frontier.peek(queue)

    def _job_for(self, target: Target, queue: HostQueue, on_site: bool) -> Job:
        options, url, is_last_try = self.context.options, target.url, bool(target.need & Need.LAST_TRY)
        is_anonymous = self.filter.is_anonymous(url, target.need)
        # A link that may act is sent once, and only the page shows whether a visitor was asked to log in.
        needs_page = is_anonymous and on_site and bool(target.need & Markup.VISIT)
        needs_get = needs_page or self.guard.is_under_way(target)
        return Job(
            next(self.hosts.job_ids),
            url,
            target.need | Need.ANCHORS * needs_page,
            on_site,
            queue.key,
            timeout=options.timeout * (retries.LAST_TRY_TIMEOUT_FACTOR if is_last_try else 1),
            retries=0 if is_last_try or self.guard.is_sent_once(target) else options.retries,
            anonymous=is_anonymous,
            target_id=target.id,
            get_only=needs_get or is_last_try or bool(target.rounds) or not queue.host.supports_head,
            has_soft_404s=self.prober.has_soft_404s(url),
            reads_pdf=options.pdf and on_site and self.filter.may_read(url),
            toolbars=self.toolbars.selector if on_site and self.context.credentials else None,
        )

    async def add_sitemap(self, job: Job, document: Document) -> None:
        await self.tasks.run(self.seeds.add_sitemap(self.frontier.loaded(job.target_id), document))

    def record(self, job: Job, result: FetchResult, response: Response | None = None) -> Target | None:
        """Take a job's final result. Returns its target if that is a page whose links were read."""
        self.hosts.release(job)
        if not job.target_id:
            self.internal.deliver(job, result, response)
        elif not (job.on_site and not self.context.site.is_folder and self.outages.holds(job, result)):
            return self.save(job, result, response)
        return None

    def save(self, job: Job, result: FetchResult, response: Response | None = None) -> Target | None:
        if self.stopped:
            return None
        context, target = self.context, self.frontier.loaded(job.target_id)
        try:
            result = self.login_pages.stopped(job.url, result)
            if is_guarded := bool(context.credentials) and job.on_site:
                result = self.guard.judged(target, result, response)
            if job.on_site:
                self.outages.note(job, result)
            result, was_read = self.recorder.record(job, target, result, response)
            if result.location:
                self.login_pages.note(target, result)
            if is_guarded and was_read and (document := result.document):
                self.guard.note_links(job.url, document)
            had_login = result.method and not job.anonymous and context.credentials.apply_to(job.url)
            if had_login and job.on_site and not context.site.is_folder:
                self.login.note(target, result, was_read)
        except StoreError as error:
            self.fail(error)
            return None
        self.checked += 1
        if self.checked % _RESULTS_PER_COMMIT == 0:
            self.commit()
        if target.need & (Need.CONTROL | Markup.LINKED) != Need.CONTROL:
            outcome, url = response_outcome(result, job.on_site), context.site.display(job.url)
            self.send(signals.checked, url=url, status_code=result.status, verdict=outcome.verdict, error=outcome.error)
        return target if was_read else None

    def has_work(self) -> bool:
        return not self.stopped and (self.frontier.pending > 0 or bool(self.tasks))

    def on_timer(self) -> None:
        self.prober.on_timer()
        self.commit()

    def on_idle(self) -> bool:
        """Start what was left until the queue is empty. False once the crawl is done."""
        if self.is_done:
            return False
        self.frontier.retry(retries.redirects_to_retry(self._store))
        self.budget.advance()
        self.last_steps.run()
        self.is_done = not (self.has_work() or self.stopped)
        if self.is_done:
            self.sampler.finish()
        return self.has_work()

    def commit(self, is_last: bool = False) -> None:
        database = self._store.database
        if database.path and (is_last or database.connection.in_transaction) and self.context.mode != Mode.REPORT:
            try:
                self.cookies.save(is_last)
                database.audits.touch(self._store.audit, self.context.site.home)
                database.connection.commit()
            except StoreError as error:
                self.fail(error)

    def end(self) -> Stop | None:
        """However the crawl ended. Returns why it is incomplete, if it is."""
        if self.context.mode == Mode.REPORT:
            return None if self.context.record.finished else Stop("the audit is unfinished")
        stop = self.stopped or (None if self.is_done else INTERRUPTED)
        if cause := self.hosts.site.given_up:
            stop = self.stopped or Stop(f"the site began refusing requests: {cause.message}")
        self.commit(is_last=True)
        self.links.clear_caches()
        return stop

    def send(self, signal: object, **arguments: object) -> None:
        """Scrapy only logs an exception in a signal's handler."""
        for _, result in self._signals.send_catch_log(signal, **arguments):
            if isinstance(result, HandlerFailure):
                self.fail(result.value or RuntimeError(), is_logged=True)

    def stop(self, reason: Stop) -> None:
        """The first reason is the one that is reported."""
        self.stopped = self.stopped or reason
        self.tasks.cancel()

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Scrapy would log an exception here, and then hang or carry on."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    def fail(self, error: BaseException, is_logged: bool = False) -> None:
        self.result = None  # its rows may not all have reached the feeds
        if isinstance(error, StoreError):
            self._store.database.connection.rollback()
            error = self._store.database.explain(error)
        elif not isinstance(error, LinkauditError):
            if not is_logged:
                logger.error("A bug in linkaudit, or in code that extends it", exc_info=error)
            error = LinkauditError(f"an internal error stopped the audit ({type(error).__name__})")
        self.stop(Stop(str(error)))
