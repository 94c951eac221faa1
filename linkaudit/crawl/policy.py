"""What the options say of a URL: whether it may be requested, and whether it may be read."""

from __future__ import annotations

import re
from collections.abc import Callable

from linkaudit.core import urls
from linkaudit.core.model import Need, Reason, Trouble, Verdict
from linkaudit.core.scope import Site
from linkaudit.core.unsafe import is_unsafe
from linkaudit.options import Options

INVALID_URL = Trouble(Verdict.BROKEN, Reason.INVALID_URL, "is not a valid URL")
_MISTYPED_SCHEME = Trouble(Verdict.BROKEN, Reason.INVALID_URL, "has a mistyped http or https")
_FORBIDDEN = Trouble(Verdict.BROKEN, Reason.FORBIDDEN, "matches a forbid pattern")
_LOCAL_FILE = Trouble(Verdict.WARNING, Reason.LOCAL_ADDRESS, "points at a file on one computer")
_OTHER_SCHEME = Trouble(Verdict.SKIPPED, Reason.SCHEME, "is not an http or https link")
_EXCLUDED = Trouble(Verdict.SKIPPED, Reason.EXCLUDED, "matches an exclude pattern")
_EXTERNAL = Trouble(Verdict.SKIPPED, Reason.EXTERNAL, "is on another site")
_UNSAFE = Trouble(Verdict.SKIPPED, Reason.UNSAFE, "looks like a link that acts, such as logging out or deleting")

_NEARLY_HTTP = re.compile(r"(?:h+t{1,3}p{1,2}s{0,2}|ttps?|htts|htpps|https?https?)://")
_ON_DISK = re.compile(r"file:|[a-z]:[\\/]")


class Policy:
    def __init__(self, options: Options, site: Site, should_crawl: Callable[[str], bool] | None) -> None:
        self._site = site
        self._skip_external = options.skip_external
        self._include = [re.compile(pattern) for pattern in options.include]
        self._exclude = [re.compile(pattern) for pattern in options.exclude]
        self._forbid = [re.compile(pattern) for pattern in options.forbid]
        self._should_crawl = should_crawl

    def refusal(self, url: str, need: int) -> Trouble | None:
        """Why the URL is not to be requested."""
        if self._forbid and self._matches(self._forbid, url):
            return _FORBIDDEN
        if not url.startswith(urls.WEB):
            if not _NEARLY_HTTP.match(url):
                return _LOCAL_FILE if _ON_DISK.match(url) else _OTHER_SCHEME
            return _MISTYPED_SCHEME
        if self._exclude and self._matches(self._exclude, url):
            return _EXCLUDED
        if need & Need.TYPED or self._site.is_alias(url):
            return None
        if url not in self._site:
            return _EXTERNAL if self._skip_external else _UNSAFE if is_unsafe(url, on_site=False) else None
        return _UNSAFE if not self._site.is_folder and is_unsafe(url, on_site=True) else None

    def may_read(self, url: str) -> bool:
        url = self._site.local(url)
        if url not in self._site or (self._include and not self._matches(self._include, url)):
            return False
        return self._should_crawl is None or bool(self._should_crawl(self._site.shown(url)))

    def _matches(self, patterns: list[re.Pattern[str]], url: str) -> bool:
        shown = self._site.shown(url)
        return any(pattern.search(shown) for pattern in patterns)
