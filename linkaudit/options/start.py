"""Where an audit starts, worked out from `url`, `path`, `base_url`, `sitemap` and `remap`."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.limits import PAGE_BYTES
from linkaudit.core.text import without_keys
from linkaudit.core.urls.site import FOLDER_ORIGIN, bare_host
from linkaudit.local.folder import PAGE_SUFFIXES, is_document
from linkaudit.local.repository import root_for
from linkaudit.options.model import Options

_USERINFO = re.compile(r"^(\w+://)?.*@")
_LOOKS_LIKE_A_PATH = re.compile(r"[./~\\]|[a-zA-Z]:[\\/]|(?!localhost\b)[^.:@]+(?:/|$)")


@dataclass(frozen=True)
class Start:
    """No URL here has a password: those are in `logins`, by URL."""

    home: str
    url: str | None
    sitemap: str | None
    folder: Path | None  # the root
    logins: dict[str, str]
    more: list[str]  # a spider's further start URLs or sitemaps
    inputs: Sequence[Path] = ()  # the files and folders to read
    is_repository: bool = False  # they hold Markdown


def start_of(options: Options, more: Sequence[str] = (), folder_must_exist: bool = True) -> Start:
    start = _start(options, more, folder_must_exist)
    if (options.alias or options.urls) and not options.url:
        raise UsageError(f"{'alias' if options.alias else 'urls'} needs a url: the site on which to check")
    if bare_host(start.home) in aliases_in(options.alias):
        raise UsageError("invalid alias: it is the site itself; url is the new site, and alias the old")
    remaps_in(options.remap, folder_must_exist)
    if options.cache_external and not options.db:
        raise UsageError("cache_external needs a db to store the results in")
    for name, is_used in (("notify", options.notify), ("owner", options.owner), ("fail_on", "new" in options.fail_on)):
        if is_used and not options.db:
            raise UsageError(f"{name} needs a db, to tell what is new since the last audit; add --db FILE")
    if options.on and folder_must_exist:
        raise UsageError("on is an option of `linkaudit report`; to read only some pages, use include")
    if not start.folder and (pattern := next((one.pattern for one in options.forbid if one.search(start.home)), None)):
        raise UsageError(f"invalid forbid: {pattern!r} matches the site itself")
    return start


def aliases_in(typed: list[str]) -> frozenset[str]:
    origins = [urls.from_typed(text) for text in typed]
    if not all(url and urls.path_and_query(url) == "/" and "@" not in url for url in origins):
        raise UsageError("invalid alias: give only an origin, such as https://example.org")
    return frozenset(bare_host(url) for url in origins if url)


def _start(options: Options, more_texts: Sequence[str], folder_must_exist: bool) -> Start:
    logins: dict[str, str] = {}

    def address(name: str, text: str) -> str:
        typed = urls.from_typed(text)
        if typed is None:
            raise UsageError(f"invalid {name}: {without_userinfo(text)!r} is not an http or https address")
        url, login = urls.split_userinfo(typed)
        if login:
            logins[url] = login
        return url

    more = [address("start_urls", text) for text in more_texts]
    sitemap = address("sitemap", options.sitemap) if options.sitemap else None
    if sitemap and urls.path_and_query(sitemap) == "/":
        sitemap += "robots.txt"
    if folder_must_exist:
        inputs = inputs_in(options.url, options.path)
    else:
        inputs = [Path(text) for text in (options.url, *options.path) if text and "://" not in text]
    if inputs:
        root = root_for(inputs, options.exclude_path) if folder_must_exist else None
        is_published = options.base_url and len(inputs) == 1 and not inputs[0].is_file()
        folder = root if root and not is_published else inputs[0]
        home = urls.without_query(address("base_url", options.base_url or FOLDER_ORIGIN)).rstrip("/") + "/"
        return Start(home, None, sitemap, folder, logins, more, inputs, root is not None)
    if options.base_url:
        raise UsageError("base_url is the public address of a folder, and url names no folder")
    url = address("url", options.url) if options.url else None
    if start_url := url or sitemap:
        return Start(start_url, url, sitemap, None, logins, more)
    raise UsageError("nothing to audit: give a url, a folder or a sitemap")


def without_userinfo(text: str) -> str:
    return _USERINFO.sub(r"\1", text)


def inputs_in(url: str | None, more: Sequence[str]) -> list[Path]:
    """Empty if `url` is a web address."""
    texts = list(filter(None, (url, *more)))
    paths = [None if "://" in text else _input(text) for text in texts]
    if all(paths):
        return list(dict.fromkeys(filter(None, paths)))
    if more and (paths[0] or not _is_meant_as_a_path(texts[0])):
        raise UsageError(
            f"unexpected argument: {without_keys(texts[paths.index(None) or 1])}. Give one site, or files and folders "
            "that exist, and quote a value that has spaces"
        )
    if _is_meant_as_a_path(text := texts[0]):
        kind = "file" if _is_a_page(text) else "folder"
        raise UsageError(f"invalid url: there is no {kind} {text}; for a host, write https://{text.lstrip('./')}")
    return []


def _input(text: str) -> Path | None:
    path = Path(text)
    with using(without_userinfo(text)):
        if not path.is_file():
            return path.resolve() if path.is_dir() else None
        with path.open("rb") as file:
            if not _is_a_page(path.resolve().name) and re.search(rb"\0|<urlset|<sitemapindex", file.read(1024)):
                raise UsageError(f"invalid url: {text} is not a text document; for a sitemap, use --urls")
            if file.seek(0, os.SEEK_END) > PAGE_BYTES:
                raise UsageError(f"{text} is larger than {PAGE_BYTES >> 20} MiB")
        return path.resolve()


def _is_a_page(name: str) -> bool:
    return is_document(name) or name.lower().endswith(PAGE_SUFFIXES)


def _is_meant_as_a_path(text: str) -> bool:
    """A mistyped README.md is also the name of a host in Moldova."""
    is_file_name = _is_a_page(text) and "/" not in text and not text.startswith("www.")
    return "://" not in text and (is_file_name or _LOOKS_LIKE_A_PATH.match(text) is not None)


def remaps_in(entries: Sequence[str], must_exist: bool = False) -> dict[str, Path]:
    """Each prefix with its folder, the longest first."""
    remaps = {}
    for entry in entries:
        typed, _, folder = entry.partition("=")
        prefix = urls.from_typed(typed)
        if not (prefix and folder.strip()) or "?" in prefix or "@" in prefix.split("/")[2]:
            raise UsageError("invalid remap: write PREFIX=FOLDER, such as https://github.com/me/repo/blob/main/=.")
        path = Path(folder.strip()).expanduser().resolve()
        if must_exist and not path.is_dir():
            raise UsageError(f"invalid remap: there is no folder {folder}")
        remaps[prefix.rstrip("/") + "/"] = path
    return dict(sorted(remaps.items(), reverse=True))
