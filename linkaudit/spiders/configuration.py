"""From Scrapy's settings to an audit's options, and the settings that an audit needs."""

import shutil
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from linkaudit import data
from linkaudit import settings as project
from linkaudit.core.errors import UsageError
from linkaudit.options import Options
from linkaudit.options.table import within

_PROJECT_WIDE = (
    *("DOWNLOAD_HANDLERS", "DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS", "FEED_EXPORTERS"),
    *("DOWNLOAD_VERIFY_CERTIFICATES", "RETRY_EXCEPTIONS", "LINKAUDIT_BACKOFF", "LINKAUDIT_CHROMIUM"),
)
_OPTIONS: dict[str, tuple[str, Callable[[BaseSettings, str], Any]]] = {
    "USER_AGENT": ("user_agent", BaseSettings.get),
    "ROBOTSTXT_OBEY": ("ignore_robots", lambda settings, name: not settings.getbool(name)),
    "DEPTH_LIMIT": ("max_depth", lambda settings, name: settings.getint(name) or None),
    "CONCURRENT_REQUESTS_PER_DOMAIN": ("concurrency", BaseSettings.get),
    "DOWNLOAD_TIMEOUT": ("timeout", BaseSettings.get),
    "DOWNLOAD_DELAY": ("delay", BaseSettings.get),
    "RETRY_TIMES": ("retries", BaseSettings.get),
    "RETRY_ENABLED": ("retries", lambda settings, name: None if settings.getbool(name) else 0),
    "JOBDIR": ("db", lambda settings, name: settings[name] and Path(settings[name], "linkaudit.db")),
}
_EXTRAS = {"pdf": "pypdf", "render": "scrapy-playwright", "notify": "apprise"}
_UNSUPPORTED = {
    "AUTOTHROTTLE_ENABLED": "an audit already backs off when it is rate-limited; set delay or concurrency to go slower",
    "HTTPCACHE_ENABLED": "a cached response can't show that a link is dead; set db and cache_external",
    "HTTPAUTH_USER": "set header, or put the login in url",
}


def options_in(settings: BaseSettings) -> dict[str, Any]:
    """The defaults that a user's settings give to options."""
    for name, advice in _UNSUPPORTED.items():
        if settings.getbool(name) if name.endswith("_ENABLED") else settings.get(name):
            raise UsageError(f"the setting {name} can't be used in an audit: {advice}")
    if settings.getpriority("DOWNLOAD_VERIFY_CERTIFICATES") and not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        raise UsageError("an audit can't turn DOWNLOAD_VERIFY_CERTIFICATES off; give your CA certificate as ca_file")
    defaults = {}
    for name, (option, read) in _OPTIONS.items():
        try:
            value = read(settings, name) if settings.getpriority(name) else None
        except ValueError:
            raise UsageError(f"the setting {name}, for {option}: {settings[name]!r} is not valid") from None
        if value is not None:
            with within(f"the setting {name}"):
                Options.parse({option: value})
            defaults[option] = value
    return defaults


def add_audit_settings(settings: BaseSettings, options: Options) -> None:
    own = {"USER_AGENT": options.user_agent, "DOWNLOAD_TIMEOUT": options.timeout, "LINKAUDIT_CA_FILE": options.ca_file}
    settings.update(own, "cmdline")
    audit_values = [(name, getattr(project, name)) for name in _PROJECT_WIDE] + list(project.audit_settings.items())
    for name, value in audit_values:
        priority = settings.getpriority(name) or 0
        if isinstance(value, dict):
            current = settings.getdict(name)
            settings.set(name, value | current if priority else current | value, priority)
        elif not priority:
            settings.set(name, value, priority)
    # Scrapy imports a component that is set to None, and for these that takes a fifth of a second.
    for name in ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES"):
        for path in [path for path, order in getattr(project, name).items() if order is None]:
            if settings[name][path] is None:
                del settings[name][path]
                settings[f"{name}_BASE"].pop(path, None)


def should_crawl_in(settings: BaseSettings) -> Callable[[str], bool] | None:
    named = settings.get("LINKAUDIT_SHOULD_CRAWL")
    try:
        return load_object(named) if named else None
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise UsageError(f"invalid LINKAUDIT_SHOULD_CRAWL: {error}") from None


def check_extras(options: Options, settings: BaseSettings) -> None:
    """The libraries for rendering, PDFs and alerts are imported only by an audit that asks for them."""
    is_used = {"pdf": options.pdf, "render": options.render != "off", "notify": options.has_alerts}
    for extra, package in _EXTRAS.items():
        if is_used[extra] and not find_spec(package.replace("-", "_")):
            raise UsageError(f"{extra} needs the {extra} extra; run: pip install {package}")
    if is_used["render"]:
        named = settings.get("LINKAUDIT_CHROMIUM")
        path = next(filter(None, map(shutil.which, [named] if named else data.load("chromium")["programs"])), None)
        if path is None:
            why = f"LINKAUDIT_CHROMIUM names {named}, which can't be run" if named else "there is none on PATH"
            raise UsageError(f"render needs Chromium, and {why}; run: apt install chromium, or set LINKAUDIT_CHROMIUM")
        settings.set("LINKAUDIT_CHROMIUM", path, "cmdline")
    if options.has_alerts:
        from linkaudit.reports.alerts.recipients import recipients_in

        recipients_in(options)
