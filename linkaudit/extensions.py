"""Scrapy extensions: the timer, the progress display, and the summary at the end."""

import asyncio
import json
import sys
import time

from scrapy import Spider
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkaudit import signals
from linkaudit.checks.context import Mode
from linkaudit.core import interrupts
from linkaudit.core.errors import Exit
from linkaudit.core.models import Verdict
from linkaudit.core.text import counted, shortened, without_keys
from linkaudit.core.urls.readable import readable
from linkaudit.crawl.components import AuditComponent
from linkaudit.reports.feeds.destinations import STDOUT, expand_placeholders, storage_for, uri_of
from linkaudit.reports.feeds.extension import Feeds, cause_of, deliver
from linkaudit.reports.terminal.annotations import annotations
from linkaudit.reports.terminal.console import in_github_actions
from linkaudit.reports.terminal.logs import console_for, keep_commands_out_of_log, log_outcome
from linkaudit.reports.terminal.summary import print_possible_changes, print_summary
from linkaudit.results.summary.model import INTERRUPTED, Stop, Summary

_HEARTBEAT_SECONDS = 0.1
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 15  # between lines of progress in a log
_DEAD_LINKS_SHOWN = 50
_INTERRUPTED_LATE = Stop("interrupted after the last link was checked", Exit.INTERRUPTED)


class Heartbeat(AuditComponent):
    """A timer that commits, enforces max_time and stops the crawl, even while no response arrives."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._closing: asyncio.Task[None] | None = None
        # Not engine_started: the engine doesn't run until every handler of that signal has returned.
        crawler.signals.connect(self._start, scrapy_signals.scheduler_empty)
        # With no request under way, the spider may close before the timer next runs.
        crawler.signals.connect(self._stop_if_due, signals.crawl_ended)

    def _start(self) -> None:
        self.crawler.signals.disconnect(self._start, scrapy_signals.scheduler_empty)
        asyncio.get_running_loop().call_later(_HEARTBEAT_SECONDS, self._beat)

    def _beat(self) -> None:
        crawl, engine = self.crawl, self.crawler.engine
        if crawl.is_done or crawl.result or engine.spider is None:
            return
        # No signal says that the spider is closing until its last download has ended.
        is_busy = engine.downloader.needs_backout() or (engine.scraper.slot and engine.scraper.slot.needs_backout())
        is_closing = engine.needs_backout() and not is_busy
        self._stop_if_due(is_closing)
        if not crawl.stopped:
            with crawl.catching():
                crawl.on_timer()
            asyncio.get_running_loop().call_later(_HEARTBEAT_SECONDS, self._beat)
            return
        self.crawler.signals.send_catch_log(signals.crawl_stopped)
        if not is_closing:
            self._closing = asyncio.create_task(engine.close_spider_async(reason="incomplete"))

    def _stop_if_due(self, is_closing: bool = True) -> None:
        crawl, max_time = self.crawl, self.context.options.max_time
        if crawl.is_done:
            return
        if interrupts.was_interrupted() or not self.crawler.engine.running:
            crawl.stop(INTERRUPTED)
        elif is_closing:
            crawl.stop(Stop("Scrapy closed the spider early"))
        elif max_time and time.monotonic() > crawl.started + max_time.seconds:
            crawl.stop(Stop(f"stopped at max_time ({max_time.text})"))


class Progress(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.context.options.quiet or self.context.mode == Mode.REPORT:
            raise NotConfigured
        self._console = console_for(crawler.settings, sys.stderr)
        self._dead = 0
        self._timer: asyncio.TimerHandle | None = None
        crawler.signals.connect(self._start, scrapy_signals.spider_opened)
        crawler.signals.connect(self._checked, signals.checked)
        crawler.signals.connect(self._end, signals.crawl_ended)

    def _start(self) -> None:
        crawl, start = self.crawl, self.context.start
        folder = self.context.folder
        name = shortened(", ".join(map(folder.display, folder.inputs)), 200) if folder else readable(start.home)
        if self.context.mode == Mode.RECHECK:
            what = self.context.options.recheck_url or counted(crawl.frontier.pending, "URL")
            self._console.line(f"Rechecking {without_keys(what)} of {name}")
        elif self.context.mode == Mode.RESUME:
            pages = counted(crawl.pages_read, "page")
            self._console.line(f"Resuming the audit of {name}: {pages} read, {crawl.frontier.pending:,} URLs queued")
        else:
            self._console.line(f"Auditing {name}")
        self._schedule()

    def _schedule(self) -> None:
        seconds = _REDRAW_SECONDS if self._console.is_terminal else _LOG_SECONDS
        self._timer = asyncio.get_running_loop().call_later(seconds, self._show_status)

    def _show_status(self) -> None:
        crawl = self.crawl
        crawl_delay, rate = crawl.hosts.site.throttle.crawl_delay, crawl.checked / (time.monotonic() - crawl.started)
        self._console.status(
            f"{counted(crawl.pages_read, 'page')} read · {counted(crawl.checked, 'link')} checked · "
            f"{crawl.frontier.pending:,} queued · {rate:,.0f}/s · {self._dead:,} dead"
            + (f" · robots.txt asks for {crawl_delay:g} s between requests" if crawl_delay else "")
        )
        self._schedule()

    def _checked(self, url: str, status_code: int | None, verdict: Verdict, error: str | None) -> None:
        is_dead = verdict == Verdict.BROKEN and not self.context.options.recheck_url  # its link may be gone by now
        self._dead += is_dead
        if self.context.options.verbose or (is_dead and self._dead <= _DEAD_LINKS_SHOWN):
            note = "" if error is None or error.startswith(str(status_code)) else f"  {error}"
            self._console.line((f"{status_code or '---':>5} ", verdict), readable(url), (note, "dim"))
        elif is_dead and self._dead == _DEAD_LINKS_SHOWN + 1:
            self._console.line(("      … and more; the summary groups them", "dim"))

    def _end(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._console.close()


class SummaryWriter(AuditComponent):
    """After the feeds are written, writes the summary and the stats, and sends the `finished` signal."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.summary: Summary | None = None
        self._uri: str | None = None
        has_feeds = bool(crawler.settings.getdict("FEEDS"))
        last_signal = scrapy_signals.feed_exporter_closed if has_feeds else scrapy_signals.spider_closed
        crawler.signals.connect(self._finish, last_signal)
        crawler.signals.connect(self._expand_uri, scrapy_signals.spider_opened)
        crawler.signals.connect(keep_commands_out_of_log, scrapy_signals.spider_opened)

    def _expand_uri(self, spider: Spider) -> None:
        """Runs when Scrapy expands the feeds' URIs, so that `%(time)s` is the same in all of them."""
        if output := self.context.options.summary_out:
            self._uri = expand_placeholders(uri_of(output, self.crawler.settings), spider)

    async def _finish(self) -> None:
        audit, stop = self.crawl.result, self.crawl.stopped or INTERRUPTED
        summary = audit.summary if audit else Summary.of_failure(self.context.site.home, stop)
        if feeds := self.crawler.get_extension(Feeds):
            summary.reports += [uri for uri in feeds.written if uri != STDOUT]
            for uri, cause in feeds.failures.items():
                summary.fail(Stop(f"can't write to {uri}: {cause}"))
        if interrupts.was_interrupted() and summary.complete:
            summary.fail(_INTERRUPTED_LATE)
        if self.context.options.has_alerts and self.context.mode != Mode.REPORT:
            from linkaudit.reports.alerts.sending import send_alerts

            try:
                await send_alerts(self.context, audit, summary)
            except Exception as error:  # its message might have the address
                summary.fail(Stop(f"can't send the alerts: {type(error).__name__}"))
        if self._uri:
            try:
                text = json.dumps(summary.to_dict(), indent=2) + "\n"
                await deliver(storage_for(self.crawler, self._uri, "json"), self.crawler.spider, text.encode())
            except Exception as error:
                summary.fail(Stop(f"can't write to {without_keys(self._uri)}: {cause_of(error)}"))
        for name, value in summary.to_stats().items():
            self.crawler.stats.set_value(f"linkaudit/{name}", value)
        self._print(summary)
        log_outcome(summary, feeds.urls if feeds else {})
        self.summary = summary
        for _, result in await self.crawler.signals.send_catch_log_async(signals.finished, summary=summary):
            if isinstance(result, Exception):
                summary.fail(Stop(f"a handler of the finished signal raised {type(result).__name__}"))
        self.context.store.database.close()

    def _print(self, summary: Summary) -> None:
        options, settings = self.context.options, self.crawler.settings
        has_piped_report = STDOUT in settings.getdict("FEEDS") or self._uri == STDOUT or options.diff
        console = console_for(settings, sys.stderr if has_piped_report else sys.stdout)  # GitHub's runner reads both
        if not options.quiet and not summary.has_no_results:
            print_summary(console, summary, self.context)
        else:
            print_possible_changes(console_for(settings, sys.stderr), summary)
        if not options.quiet and in_github_actions():
            for line in annotations(self.crawl.result, summary):
                console.plain_line(line)
        if summary.why:
            console_for(settings, sys.stderr).error(summary.why)
