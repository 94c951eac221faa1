"""Scrapy's log."""

import json
import logging
from typing import TextIO

from scrapy.settings import BaseSettings
from scrapy.utils.log import get_scrapy_root_handler

from linkaudit.reports.terminal.console import CommandFreeFormatter, Console
from linkaudit.results.summary.model import Summary

SCRAPYD_JOB = "LINKAUDIT_SCRAPYD_JOB"  # a setting, which the spider turns on

logger = logging.getLogger("linkaudit")


def keep_commands_out_of_log() -> None:
    """Its items, URLs and tracebacks hold a site's text."""
    if (handler := get_scrapy_root_handler()) and handler.formatter:
        handler.setFormatter(CommandFreeFormatter(handler.formatter))


def console_for(settings: BaseSettings, stream: TextIO) -> Console:
    """A Scrapyd job has no terminal: what a user would read there goes to the job's log."""
    return LogConsole(stream) if settings.getbool(SCRAPYD_JOB) else Console(stream)


class LogConsole(Console):
    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self.is_terminal = False

    def plain_line(self, text: str) -> None:
        if text:
            logger.info("| %s", text)


def log_outcome(summary: Summary, report_urls: dict[str, str]) -> None:
    """`linkaudit schedule` reads this line."""
    logger.info("Outcome: %s", json.dumps(summary.to_dict() | {"report_urls": report_urls}))
