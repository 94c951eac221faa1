"""Output paths and URIs of reports, which are validated before the crawl."""

import importlib.util
import os
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlparse

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FileFeedStorage, apply_uri_params
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import build_from_crawler, load_object

from linkaudit.core.errors import UsageError, using
from linkaudit.core.rows import Row
from linkaudit.core.text import without_keys
from linkaudit.options import Options
from linkaudit.options.loading import DEFAULT_CONFIG
from linkaudit.reports.feeds.storages import BOM_IF_NEEDED, S3Storage, is_stream
from linkaudit.reports.pages import check_folder

FORMAT_OPTIONS = {
    "json_out": "json",
    "jsonl_out": "jsonlines",
    "csv_out": "csv",
    "html_out": "html",
    "junit_out": "junit",
    "markdown_out": "markdown",
}
STDOUT = "stdout:"
_NAMES_OF_STDOUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
_ROW_FORMATS = ("html", "junit", "markdown", "md")
_BASELINE_FORMATS = ("json", "jsonlines", "jsonl", "jl", "csv")


def prepare_feeds(spider: Spider, settings: BaseSettings, options: Options) -> None:
    """Add a feed for each `*_out` option, and refuse any feed that can't work."""
    feeds = [(uri_of(str(output), settings), dict(feed)) for output, feed in settings.getdict("FEEDS").items()]
    for option, format_name in FORMAT_OPTIONS.items():
        if output := getattr(options, option):
            uri = uri_of(output, settings)
            feeds.append((uri, {"format": format_name, "overwrite": uri != STDOUT, "item_classes": [Row]}))
    formats = settings.getwithbase("FEED_EXPORTERS")
    outputs: list[tuple[str, str | None]] = []
    for uri, given in feeds:
        feed = feed_complete_default_values_from_settings(given, settings, uri)
        if feed.get("format") not in formats:
            raise UsageError(f"{without_keys(uri)} has no known format; use one of {', '.join(formats)}")
        has_own_items = feed["fields"] or given.keys() & {"item_classes", "item_filter"}
        if feed["format"] in _ROW_FORMATS or (feed["format"] == "csv" and not has_own_items):
            given["item_classes"] = [Row]  # a subclass's own items don't fit these formats
        has_own_encoding = "encoding" in given or settings.getpriority("FEED_EXPORT_ENCODING")
        if feed["format"] == "csv" and not (has_own_encoding or feed.get("postprocessing")):
            given[BOM_IF_NEEDED] = True
        # A user's own function may add placeholders.
        outputs.append((uri if feed["uri_params"] else expand_placeholders(uri, spider), feed["format"]))
    if options.summary_out:
        outputs.append((expand_placeholders(uri_of(options.summary_out, settings), spider), None))
    inputs = [options.db, options.config or str(DEFAULT_CONFIG), options.ca_file, *options.urls]
    inputs += [options.url, *options.path, *options.exclude_file]
    taken = set()
    for uri, format_ in outputs:
        protected = inputs if format_ in _BASELINE_FORMATS else [*inputs, options.baseline]
        if (identity := checked_output(uri, settings, protected)) in taken:
            raise UsageError(f"two reports would be written to {without_keys(uri)}")
        taken.add(identity)
    if options.pages_out:
        check_folder(options.pages_out)
    _check_source(options, has_piped_report=any(uri == STDOUT for uri, _ in outputs))
    for bucket, uri in {urlparse(uri).netloc: uri for uri, _ in reversed(outputs) if _scheme_of(uri) == "s3"}.items():
        if "%(" not in bucket:
            checked_storage(spider.crawler, uri, "json")
    settings.set("FEEDS", dict(feeds), priority="cmdline")


def checked_output(uri: str, settings: BaseSettings, inputs: Iterable[str | None]) -> str:
    """Returns what is the same for every spelling of the URI."""
    if (scheme := _scheme_of(uri)) not in settings.getwithbase("FEED_STORAGES"):
        raise _write_error(uri, f"{scheme}: is not a supported storage scheme")
    if scheme not in ("", "file"):
        return _checked_s3(uri) if scheme == "s3" else uri
    path = Path(os.path.realpath(FileFeedStorage(uri).path))
    with using(uri, "write to"):
        if str(path) in map(os.path.realpath, filter(None, inputs)):
            raise _write_error(uri, "it is one of the audit's inputs")
        if path.is_dir() or path.is_symlink():
            raise _write_error(uri, "it is a folder" if path.is_dir() else "it is a loop of symbolic links")
        if path.exists() and not os.access(path, os.W_OK):
            raise _write_error(uri, "Permission denied")
        if not is_stream(Path(uri)):
            tempfile.TemporaryFile(dir=next(parent for parent in path.parents if parent.exists())).close()
    return str(path)


def _checked_s3(uri: str) -> str:
    parts = urlparse(uri)
    if not importlib.util.find_spec("boto3"):
        raise _write_error(uri, "S3 needs boto3; run: pip install boto3")
    if without_keys(uri) != uri and "@" not in parts.netloc:
        raise _write_error(uri, "this secret key is not valid in a URL; put it in AWS_SECRET_ACCESS_KEY")
    if not (parts.hostname and parts.path.strip("/")) or parts.query or parts.fragment:
        raise _write_error(uri, "write it as s3://bucket/name, with no # or ?")
    return uri


def checked_storage(crawler: Crawler, uri: str, format_name: str) -> Any:
    """Asks S3 whether it would refuse the upload."""
    try:
        storage = storage_for(crawler, uri, format_name)
    except Exception as error:  # such as an unknown profile or an invalid endpoint
        raise UsageError(f"can't set up the reports: {without_keys(str(error))}") from None
    if isinstance(storage, S3Storage) and (why := storage.refusal()):
        raise _write_error(uri, why)
    return storage


def storage_for(crawler: Crawler, uri: str, format_name: str) -> Any:
    """For a small file that is no feed."""
    storage_class = load_object(crawler.settings.getwithbase("FEED_STORAGES")[_scheme_of(uri)])
    options = {"format": format_name, "overwrite": uri != STDOUT}
    return build_from_crawler(storage_class, crawler, uri, feed_options=options)


def _check_source(options: Options, has_piped_report: bool) -> None:
    if options.source:
        with using(options.source):
            os.scandir(options.source).close()
    elif (options.fix or options.diff) and not (options.url and os.path.exists(options.url)):  # noqa: PTH110
        raise UsageError(f"{'diff' if options.diff else 'fix'} needs source: the folder that the site is built from")
    if options.diff and has_piped_report:
        raise UsageError("diff writes its patch to stdout, so no report can go there")


def uri_of(output: str, settings: BaseSettings) -> str:
    if output in _NAMES_OF_STDOUT:
        return STDOUT
    # The colon in report-02:30.json is not part of a scheme.
    is_file_name = ":/" not in output and _scheme_of(output) not in settings.getwithbase("FEED_STORAGES")
    return f"./{output}" if is_file_name else output


def expand_placeholders(uri: str, spider: Spider) -> str:
    """Replace Scrapy's feed URI parameters, such as `%(time)s`."""
    now = datetime.now(UTC)
    times = {"time": now.replace(microsecond=0), "batch_time": now}
    values = {name: getattr(spider, name) for name in dir(spider)} | {"batch_id": 1}
    values |= {name: time.isoformat().replace(":", "-") for name, time in times.items()}
    try:
        return apply_uri_params(uri, values)
    except KeyError as error:
        raise _write_error(uri, f"%({error.args[0]})s is unknown; try %(time)s") from None
    except TypeError as error:
        raise _write_error(uri, str(error)) from None


def _write_error(uri: str, why: str) -> UsageError:
    return UsageError(f"can't write to {without_keys(uri)}: {why}")


def _scheme_of(uri: str) -> str:
    try:
        return "" if PureWindowsPath(uri).drive else urlparse(uri).scheme
    except ValueError:
        raise _write_error(uri, "it is not a valid URL") from None
