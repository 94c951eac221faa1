"""Where an audit starts, worked out from `url`, `base_url` and `sitemap`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.options.model import Options
from linkaudit.core.site import FOLDER_ORIGIN, bare_host

_USERINFO = re.compile(r"^(\w+://)?.*@")
_LOOKS_LIKE_A_PATH = re.compile(r"[./~\\]|[a-zA-Z]:[\\/]|(?!localhost\b)[^.:@]+(?:/|$)")


@dataclass(frozen=True)
class Start:
    """No URL here has a password: those are in `logins`, by URL."""

    home: str
    url: str | None
    sitemap: str | None
    folder: Path | None
    logins: dict[str, str]
    more: list[str]  # a spider's further start URLs or sitemaps


def start_of(options: Options, more: Sequence[str] = (), folder_must_exist: bool = True) -> Start:
    start = _start(options, more, folder_must_exist)
    if (options.alias or options.urls) and not options.url:
        raise UsageError(f"{'alias' if options.alias else 'urls'} needs a url: the site on which to check")
    if bare_host(start.home) in aliases_in(options.alias):
        raise UsageError("invalid alias: it is the site itself; url is the new site, and alias the old")
    if options.cache_external and not options.db:
        raise UsageError("cache_external needs a db to store the results in")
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
            shown = _USERINFO.sub(r"\1", text)
            raise UsageError(f"invalid {name}: {shown!r} is not an http or https address")
        url, login = urls.split_userinfo(typed)
        if login:
            logins[url] = login
        return url

    more = [address("start_urls", text) for text in more_texts]
    sitemap = address("sitemap", options.sitemap) if options.sitemap else None
    if sitemap and urls.path_and_query(sitemap) == "/":
        sitemap += "robots.txt"
    folder = None
    if options.url and "://" not in options.url:
        folder = _folder(options.url) if folder_must_exist else Path(options.url)
    if folder:
        home = urls.without_query(address("base_url", options.base_url or FOLDER_ORIGIN)).rstrip("/") + "/"
        return Start(home, None, sitemap, folder, logins, more)
    if options.base_url:
        raise UsageError("base_url is the public address of a folder, and url names no folder")
    url = address("url", options.url) if options.url else None
    if start_url := url or sitemap:
        return Start(start_url, url, sitemap, None, logins, more)
    raise UsageError("nothing to audit: give a url, a folder or a sitemap")


def _folder(text: str) -> Path | None:
    path = Path(text)
    with using(_USERINFO.sub(r"\1", text)):
        if path.is_dir():
            return path.resolve()
    if path.is_file():
        raise UsageError(f"invalid url: {text} is a file; name the folder that contains the site")
    if _LOOKS_LIKE_A_PATH.match(text):
        raise UsageError(f"invalid url: there is no folder {text}; for a host, write https://{text.lstrip('./')}")
    return None
