"""Rendering and PDFs. Their libraries are imported only by an audit that asks for them."""

import shutil
from importlib.util import find_spec

from scrapy.settings import BaseSettings

from linkaudit.core.errors import UsageError
from linkaudit.core.options import Options

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")


def check_extras(options: Options, settings: BaseSettings) -> None:
    if options.pdf and not find_spec("pypdf"):
        raise UsageError("pdf needs the pdf extra; run: pip install pypdf")
    if options.render != "off":
        if not find_spec("scrapy_playwright"):
            raise UsageError("render needs the render extra; run: pip install scrapy-playwright")
        find_browser(settings)


def find_browser(settings: BaseSettings) -> str:
    named = settings.get("LINKAUDIT_CHROMIUM")
    path = next(filter(None, map(shutil.which, [named] if named else _BROWSERS)), None)
    if path is None:
        cause = f"LINKAUDIT_CHROMIUM names {named}, which can't be run" if named else "there is none on PATH"
        raise UsageError(f"render needs Chromium, and {cause}; run: apt install chromium, or set LINKAUDIT_CHROMIUM")
    return path
