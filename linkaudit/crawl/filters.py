"""What the options say of a URL: whether it may be requested, and whether it may be read."""

from __future__ import annotations

import re
from collections.abc import Callable

from linkaudit.checks.unsafe import Risk, admin_area_of, risk_of
from linkaudit.core import urls
from linkaudit.core.models import Need, Reason, Trouble, Verdict
from linkaudit.core.options import Options
from linkaudit.core.options.credentials import Credentials
from linkaudit.core.site import Site

INVALID_URL = Trouble(Verdict.BROKEN, Reason.INVALID_URL, "is not a valid URL")
_MISTYPED_SCHEME = Trouble(Verdict.BROKEN, Reason.INVALID_URL, "has a mistyped http or https")
_FORBIDDEN = Trouble(Verdict.BROKEN, Reason.FORBIDDEN, "matches a forbid pattern")
_LOCAL_FILE = Trouble(Verdict.WARNING, Reason.LOCAL_ADDRESS, "points at a file on one computer")
_OTHER_SCHEME = Trouble(Verdict.SKIPPED, Reason.SCHEME, "is not an http or https link")
_EXCLUDED = Trouble(Verdict.SKIPPED, Reason.EXCLUDED, "matches an exclude pattern")
_EXTERNAL = Trouble(Verdict.SKIPPED, Reason.EXTERNAL, "is on another site")
UNSAFE = Trouble(
    Verdict.SKIPPED, Reason.UNSAFE, "was not requested, as it may change something, such as log out or delete"
)

_NEARLY_HTTP = re.compile(r"(?:h+t{1,3}p{1,2}s{0,2}|ttps?|htts|htpps|https?https?)://")
_ON_DISK = re.compile(r"file:|[a-z]:[\\/]")


class UrlFilter:
    def __init__(
        self, options: Options, site: Site, credentials: Credentials, should_crawl: Callable[[str], bool] | None
    ) -> None:
        self._credentials = credentials
        self.has_credentials = bool(credentials)
        self._allowed = [re.compile(rule.pattern) for rule in options.rule if rule.allow_unsafe]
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
        is_external = not need & Need.START_URL and not self._site.owns(url)
        return _EXTERNAL if is_external and self._skip_external else None

    def may_request(self, url: str) -> bool:
        """For a URL that no link names."""
        return not self.refusal(url, Need.STATUS) and self.risk(url, Need.BODY) != Risk.UNSAFE

    def risk(self, url: str, need: int) -> Risk:
        if (self._site.is_folder and url in self._site) or (self._allowed and self._matches(self._allowed, url)):
            return Risk.SAFE
        # What a page's scripts load, every visitor's browser loads too.
        has_login = not need & Need.BODY and self._credentials.apply_to(url)
        return risk_of(url, need, has_login=has_login, start_admin_area=admin_area_of(self._site.home))

    def is_anonymous(self, url: str, need: int) -> bool:
        """True if the request must leave out the login that we have for the URL."""
        if need & (Need.BODY | Need.START_URL) or not self._credentials.apply_to(url):
            return False
        only_after_anonymous = need & (Need.AFTER_ANONYMOUS | Need.AFTER_LOGIN | Need.LINKED) == Need.AFTER_ANONYMOUS
        return only_after_anonymous or self.risk(url, need) != Risk.SAFE

    def may_read(self, url: str) -> bool:
        url = self._site.local(url)
        if url not in self._site or (self._include and not self._matches(self._include, url)):
            return False
        return self._should_crawl is None or bool(self._should_crawl(self._site.shown(url)))

    def _matches(self, patterns: list[re.Pattern[str]], url: str) -> bool:
        shown = self._site.shown(url)
        return any(pattern.search(shown) for pattern in patterns)
