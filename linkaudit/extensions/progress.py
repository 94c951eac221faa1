"""Showing an audit while it runs."""

from __future__ import annotations

import asyncio
import sys
import time

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkaudit import signals
from linkaudit.core.models import Verdict
from linkaudit.core.text import counted
from linkaudit.crawl.components import Component
from linkaudit.crawl.resume import Mode
from linkaudit.reports.logs import console_for

_REDRAW_SECONDS = 0.2
_PLAIN_SECONDS = 15  # between lines of progress in a log
_DEAD_LINKS_SHOWN = 50


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.audit.options.quiet or self.audit.session.mode == Mode.REPORT:
            raise NotConfigured
        self._console = console_for(crawler.settings, sys.stderr)
        self._dead = 0
        self._timer: asyncio.TimerHandle | None = None
        crawler.signals.connect(self._begin, scrapy_signals.spider_opened)
        crawler.signals.connect(self._checked, signals.checked)
        crawler.signals.connect(self._end, signals.crawl_ended)

    def _begin(self) -> None:
        audit = self.audit
        name = audit.session.start.folder or audit.session.start.home
        if audit.session.mode == Mode.RECHECK:
            self._console.line(f"Rechecking {counted(audit.frontier.pending, 'URL')} of {name}")
        elif audit.session.mode == Mode.RESUME:
            done = counted(audit.budget.pages_read, "page")
            self._console.line(f"Resuming the audit of {name}: {done} read, {audit.frontier.pending:,} URLs queued")
        else:
            self._console.line(f"Auditing {name}")
        self._schedule()

    def _schedule(self) -> None:
        seconds = _REDRAW_SECONDS if self._console.is_terminal else _PLAIN_SECONDS
        self._timer = asyncio.get_running_loop().call_later(seconds, self._show_figures)

    def _show_figures(self) -> None:
        audit = self.audit
        crawl_delay = audit.hosts.site.throttle.crawl_delay
        rate = audit.answers / (time.monotonic() - audit.began)
        self._console.status(
            f"{counted(audit.budget.pages_read, 'page')} read · {counted(audit.answers, 'link')} checked · "
            f"{audit.frontier.pending:,} queued · {rate:,.0f}/s · {self._dead:,} dead"
            + (f" · robots.txt asks for {crawl_delay:g} s between requests" if crawl_delay else "")
        )
        self._schedule()

    def _checked(self, url: str, status_code: int | None, verdict: Verdict, error: str | None) -> None:
        is_dead = verdict == Verdict.BROKEN
        self._dead += is_dead
        if self.audit.options.verbose or (is_dead and self._dead <= _DEAD_LINKS_SHOWN):
            note = "" if error is None or error.startswith(str(status_code)) else f"  {error}"
            self._console.line((f"{status_code or '---':>5} ", verdict), url, (note, "dim"))
        elif is_dead and self._dead == _DEAD_LINKS_SHOWN + 1:
            self._console.line(("      … and more; the summary groups them", "dim"))

    def _end(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._console.close()
