"""Rendering, PDFs and alerts. Their libraries are imported only by an audit that asks for them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from scrapy.settings import BaseSettings

from linkaudit.core.errors import Exit, LinkauditError, UsageError
from linkaudit.options import Options

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")


def check_extras(options: Options, settings: BaseSettings) -> None:
    if options.pdf and not find_spec("pypdf"):
        raise UsageError("pdf needs the pdf extra; run: pip install pypdf")
    if options.render != "off":
        if not find_spec("scrapy_playwright"):
            raise UsageError("render needs the render extra; run: pip install scrapy-playwright")
        find_browser(settings)
    if options.has_alerts:
        if not find_spec("apprise"):
            raise UsageError("notify needs the notify extra; run: pip install apprise")
        from linkaudit.reports.alerts.recipients import recipients_in

        recipients_in(options)


@contextmanager
def alerting_failure(options: Options, only_reports: bool) -> Iterator[None]:
    """Around the start of an audit, which fails if its database is damaged or in use."""
    try:
        yield
    except LinkauditError as error:
        if error.status == Exit.FAILED and options.notify and not only_reports:
            from linkaudit.reports.alerts.sending import send_failure

            send_failure(options, str(error))
        raise


def find_browser(settings: BaseSettings) -> str:
    named = settings.get("LINKAUDIT_CHROMIUM")
    path = next(filter(None, map(shutil.which, [named] if named else _BROWSERS)), None)
    if path is None:
        cause = f"LINKAUDIT_CHROMIUM names {named}, which can't be run" if named else "there is none on PATH"
        raise UsageError(f"render needs Chromium, and {cause}; run: apt install chromium, or set LINKAUDIT_CHROMIUM")
    return path
