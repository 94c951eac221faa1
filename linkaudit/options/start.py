"""Where an audit starts, worked out from `url`, `base_url` and `sitemap`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.core.urls.site import FOLDER_ORIGIN, bare_host
from linkaudit.local.repository import root_for
from linkaudit.options.model import Options
from linkaudit.options.paths import inputs_in, remaps_in, without_userinfo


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
