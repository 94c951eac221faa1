"""The end of an audit, once its feeds are written: the summary, the stats and the `finished` signal."""

from __future__ import annotations

import json
import sys

from scrapy import Spider
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from linkaudit import signals
from linkaudit.checks.summary import INTERRUPTED, Stop, Summary
from linkaudit.core import interrupts
from linkaudit.core.errors import Exit
from linkaudit.core.options.values import verdicts_in
from linkaudit.core.text import without_keys
from linkaudit.crawl.components import Component
from linkaudit.reports.destinations import STDOUT, filled_in, uri_of
from linkaudit.reports.feeds import Feeds, cause_of, deliver
from linkaudit.reports.logs import console_for, log_outcome
from linkaudit.reports.terminal import print_summary


class Outcome(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        has_feeds = bool(crawler.settings.getdict("FEEDS"))
        last_signal = scrapy_signals.feed_exporter_closed if has_feeds else scrapy_signals.spider_closed
        crawler.signals.connect(self._finish, last_signal)
        crawler.signals.connect(self._name_summary, scrapy_signals.spider_opened)
        self._summary_uri: str | None = None

    def _name_summary(self, spider: Spider) -> None:
        """At the moment that the feeds are named, so that `%(time)s` is the start in all."""
        if place := self.audit.options.summary_out:
            self._summary_uri = filled_in(uri_of(place, self.crawler.settings), spider)

    async def _finish(self) -> None:
        audit = self.audit
        summary = audit.summary = audit.summary or Summary.of_failure(audit.site.home, audit.stop or INTERRUPTED)
        feeds = self.crawler.get_extension(Feeds)
        if feeds:
            summary.reports += [uri for uri in feeds.written if uri != STDOUT]
            for uri, cause in feeds.failures.items():
                summary.fail(Stop(f"can't write to {uri}: {cause}", Exit.FAILED))
        if audit.stop and audit.stop.why not in (summary.why or ""):  # as after a bug in a pipeline
            summary.fail(audit.stop)
        if interrupts.was_interrupted() and summary.complete:
            summary.fail(
                Stop("interrupted after the last link was checked; the reports were written", Exit.INTERRUPTED)
            )
        await self._write_summary(summary)
        for name, value in summary.to_stats().items():
            self.crawler.stats.set_value(f"linkaudit/{name}", value)
        self._print(summary)
        log_outcome(summary)
        await self.crawler.signals.send_catch_log_async(signals.finished, summary=summary)
        audit.store.database.close()

    async def _write_summary(self, summary: Summary) -> None:
        if uri := self._summary_uri:
            try:
                await deliver(self.crawler, uri, json.dumps(summary.to_dict(), indent=2).encode() + b"\n")
            except Exception as error:
                summary.fail(Stop(f"can't write to {without_keys(uri)}: {cause_of(error)}", Exit.FAILED))

    def _print(self, summary: Summary) -> None:
        audit, settings = self.audit, self.crawler.settings
        if not audit.options.quiet and not summary.has_no_results:
            has_piped_report = STDOUT in settings.getdict("FEEDS") or self._summary_uri == STDOUT
            console = console_for(settings, sys.stderr if has_piped_report else sys.stdout)
            print_summary(console, summary, audit.session.folder, verdicts_in(audit.options.show))
        if summary.why:
            console_for(settings, sys.stderr).error(summary.why)
