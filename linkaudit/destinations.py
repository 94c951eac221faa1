"""Where reports go. A place that can't work is refused before the crawl."""

from __future__ import annotations

import importlib.util
import os
import tempfile
from pathlib import Path, PureWindowsPath
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage, apply_uri_params
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings

from linkaudit.core.errors import UsageError
from linkaudit.internals import feed_uri_params
from linkaudit.items import Row
from linkaudit.options import Options
from linkaudit.reports.pages import check_folder
from linkaudit.storages import is_a_stream

FORMAT_OPTIONS = {
    "json_out": "json",
    "jsonl_out": "jsonlines",
    "csv_out": "csv",
    "html_out": "html",
    "junit_out": "junit",
    "markdown_out": "markdown",
}
STDOUT = "stdout:"


def prepare_feeds(spider: Spider, settings: BaseSettings, options: Options) -> None:
    """Add a feed for each `*_out` option, and refuse any feed that can't work."""
    feeds = settings.getdict("FEEDS")
    summary = [uri_of(options.summary_out, settings)] if options.summary_out else []
    for option, format_name in FORMAT_OPTIONS.items():
        if place := getattr(options, option):
            uri = uri_of(place, settings)
            if _identity(uri) in map(_identity, [*feeds, *summary]):
                raise UsageError(f"two reports would be written to {shown(place)}")
            feeds[uri] = {"format": format_name, "overwrite": uri != STDOUT, "item_classes": [Row]}
    formats = settings.getwithbase("FEED_EXPORTERS")
    for name, given in feeds.items():
        uri = str(name)
        feed = feed_complete_default_values_from_settings(given, settings, uri)
        # A user's own function may add placeholders.
        _check_destination(uri if feed["uri_params"] else filled_in(uri, spider), settings, options)
        if feed.get("format") not in formats:
            raise UsageError(f"{shown(uri)} has no format that we know; use one of {', '.join(formats)}")
    if options.pages_out:
        check_folder(options.pages_out)
    for uri in summary:
        _check_destination(filled_in(uri, spider), settings, options)
    settings.set("FEEDS", feeds, priority="cmdline")


def _identity(place: object) -> object:
    uri = str(place)
    return uri if uri == STDOUT or "://" in uri else Path(uri).resolve()


def uri_of(place: str, settings: BaseSettings) -> str:
    if place == "-":
        return STDOUT
    # The colon in report-02:30.json ends no scheme.
    is_a_name = ":/" not in place and _scheme_of(place) not in settings.getwithbase("FEED_STORAGES")
    return f"./{place}" if is_a_name else place


def _scheme_of(uri: str) -> str:
    return "" if PureWindowsPath(uri).drive else urlparse(uri).scheme


def filled_in(uri: str, spider: Spider) -> str:
    """With Scrapy's placeholders, such as `%(time)s`, replaced."""
    try:
        return apply_uri_params(uri, feed_uri_params(spider))
    except KeyError as error:
        raise UsageError(f"can't write to {shown(uri)}: %({error.args[0]})s is unknown; try %(time)s") from None
    except TypeError as error:
        raise UsageError(f"can't write to {shown(uri)}: {error}") from None


def shown(uri: str) -> str:
    """Without the keys that a storage URI may hold."""
    scheme, mark, rest = uri.partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme}{mark}{authority.rpartition('@')[2]}{slash}{path}"


def _check_destination(uri: str, settings: BaseSettings, options: Options) -> None:
    scheme = _scheme_of(uri)
    if scheme not in settings.getwithbase("FEED_STORAGES"):
        raise UsageError(f"can't write to {shown(uri)}: {scheme}: is not a kind of storage that we know")
    if scheme == "s3" and not importlib.util.find_spec("boto3"):
        raise UsageError(f"can't write to {shown(uri)}: S3 needs boto3; run: pip install boto3")
    if scheme == "s3" and not (urlparse(uri).hostname and urlparse(uri).path.strip("/")):
        raise UsageError(f"can't write to {shown(uri)}: write it as s3://bucket/name")
    if scheme not in ("", "file"):
        return
    path = Path(FileFeedStorage(uri).path).resolve()
    folder = next(parent for parent in path.parents if parent.exists())
    if any(
        name and path == Path(name).resolve() for name in (options.db, options.config, options.ca_file, *options.urls)
    ):
        raise UsageError(f"can't write to {uri}: it is one of the audit's inputs")
    if path.is_dir():
        raise UsageError(f"can't write to {uri}: it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise UsageError(f"can't write to {uri}: Permission denied")
    try:
        if not is_a_stream(Path(uri)):
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"can't write to {uri}: {error.strerror}") from None
