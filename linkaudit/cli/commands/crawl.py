"""`scrapy crawl`, with an exit status that distinguishes a finished audit from a failed one."""

import argparse
from pathlib import Path

from scrapy.commands import crawl
from scrapy.crawler import CrawlerProcessBase
from scrapy.settings import Settings
from scrapy.utils.log import install_scrapy_root_handler

from linkaudit.cli import status_of
from linkaudit.cli.runner import run
from linkaudit.cli.scrapyd.logs import KEEP_LOG, kept_log
from linkaudit.core.errors import Exit, LinkauditError, UsageError
from linkaudit.reports.terminal.logs import log_outcome
from linkaudit.results.summary.model import Stop, Summary
from linkaudit.spiders.base import AuditSpider


class Command(crawl.Command):
    settings: Settings
    crawler_process: CrawlerProcessBase

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        if self.settings.getbool(KEEP_LOG) and self.settings["LOG_FILE"]:
            self.settings.set("LOG_FILE", str(kept_log(Path(self.settings["LOG_FILE"]))), priority="cmdline")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        loader = self.crawler_process.spider_loader
        if len(args) == 1 and args[0] in loader.list() and not issubclass(loader.load(args[0]), AuditSpider):
            super().run(args, opts)
            return
        status = status_of(lambda: self._crawl(args, opts.spargs))
        self.exitcode = int(Exit.CLEAN if status == Exit.BROKEN else status)

    def _crawl(self, args: list[str], arguments: dict[str, str]) -> int:
        names = self.crawler_process.spider_loader.list()
        try:
            if len(args) != 1 or args[0] not in names:
                raise UsageError(f"name one spider: {' or '.join(sorted(names))}")
            return run(self.crawler_process, self.crawler_process.create_crawler(args[0]), arguments).exit_status
        except LinkauditError as error:
            if "_job" in arguments:
                self.settings.set("LOG_LEVEL", "INFO", priority="cmdline")
                install_scrapy_root_handler(self.settings)
                log_outcome(Summary.of_failure("", Stop(str(error), error.status)), {})
            raise
