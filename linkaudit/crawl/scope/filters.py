"""Whether a URL may be requested, with the login or without, and whether it may be read for links."""

import re

from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Failure, FailureCode
from linkaudit.core.regex_index import RegexIndex
from linkaudit.core.urls.patterns import without_state
from linkaudit.crawl.part import CrawlPart
from linkaudit.detect.actions import Risk, admin_area_of, risk_of
from linkaudit.detect.login import has_login_path
from linkaudit.options.ignore_table import by_name, matches_any

INVALID_URL = Failure(FailureCode.INVALID_URL, "is not a valid URL")
_MISTYPED_SCHEME = Failure(FailureCode.INVALID_URL, "has a mistyped http or https")
_FORBIDDEN = Failure(FailureCode.FORBIDDEN, "matches a forbid pattern")
_LOCAL_FILE = Failure(FailureCode.LOCAL_ADDRESS, "points at a file on one computer")
OTHER_SCHEME = Failure(FailureCode.SCHEME, "is not an http or https link")
EXCLUDED = Failure(FailureCode.EXCLUDED, "matches an exclude pattern")
_EXTERNAL = Failure(FailureCode.EXTERNAL, "is on another site")
_UNCHANGED = Failure(FailureCode.UNCHANGED, "is on another site, and the change adds no link to it")
_DISALLOWED = Failure(FailureCode.ROBOTS, "is disallowed by the site's robots.txt")
_UNSAFE = Failure(FailureCode.UNSAFE, "was not requested, as it may change something, such as log out or delete")

_LOGIN_PAGES_KEY = "login_pages"  # in the audit's state
_NEARLY_HTTP = re.compile(r"(?:h+t{1,3}p{1,2}s{0,2}|ttps?|htts|htpps|https?https?)://")
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:")
_ON_DISK = re.compile(r"file:|[a-z]:[\\/]")


class UrlFilter(CrawlPart):
    def _set_up(self) -> None:
        options = self.options
        self._only_added = self.context.merge_base and not options.skip_external
        allowed = [rule.pattern for rule in options.rule if rule.allow_unsafe]
        self._forbid, self._exclude, self._include, self._allowed = (
            RegexIndex(zip(patterns, patterns, strict=True))
            for patterns in (options.forbid, options.exclude, options.include, allowed)
        )
        self._login_pages = set((self.store.state.get(_LOGIN_PAGES_KEY) or "").split())
        self.not_login_pages: set[str] = set()  # though they are named like one
        if self.credentials.form_url and without_state(self.credentials.form_url) != without_state(self.site.home):
            self._login_pages.add(without_state(self.credentials.form_url))

    def refusal_by_options(self, url: str, need: int) -> Failure | None:
        """The part of `refusal` that is known before a URL is queued."""
        if self._forbid and self._matches(self._forbid, url):
            return _FORBIDDEN
        if self._exclude and self._matches(self._exclude, url):
            return EXCLUDED
        if url.startswith(urls.WEB):
            return None if self.site.owns(url) else self.as_outside(need)
        if not _SCHEME.match(url):  # a path that leads to no URL, and comes with a refusal of its own
            return None
        if _NEARLY_HTTP.match(url):
            return _MISTYPED_SCHEME
        return _LOCAL_FILE if _ON_DISK.match(url) else OTHER_SCHEME

    def as_outside(self, need: int) -> Failure | None:
        """Why nothing off the site may be asked about a link."""
        if self._only_added and not need & (Markup.ADDED | Need.CONTROL | Need.BODY):
            return _UNCHANGED
        return _EXTERNAL if self.options.skip_external and not need & Need.START_URL else None

    def refusal(self, url: str, need: int) -> Failure | None:
        """Why the URL must not be requested."""
        if refusal := self.refusal_by_options(url, need):
            return refusal
        if self.risk(url, need) == Risk.UNSAFE:
            return _UNSAFE
        return None if need & Markup.SITEMAP or self.crawl.robots.allows(url) else _DISALLOWED

    def allows(self, url: str) -> bool:
        """For a URL that no link names."""
        return not (self.refusal(url, Need.BODY) or self.is_login_page(url))

    def is_allowed_by_rule(self, url: str) -> bool:
        return bool(self._allowed) and self._matches(self._allowed, url)

    def add_login_page(self, url: str) -> None:
        """Not if all that tells it from the home page is a parameter that looks like a way back."""
        if not urls.points_home(without_state(url).rstrip("?")):
            self._login_pages.add(without_state(url))
            self.store.state.set(_LOGIN_PAGES_KEY, " ".join(self._login_pages))

    def is_known_login_page(self, url: str) -> bool:
        return bool(self._login_pages) and without_state(url) in self._login_pages

    def is_login_page(self, url: str) -> bool:
        """For the site's own, by its name or by what it returned."""
        is_named = has_login_path(url) and url not in self.not_login_pages
        return (is_named or self.is_known_login_page(url)) and url in self.site and not self.site.is_folder

    def risk(self, url: str, need: int) -> Risk:
        if url == self.site.home or self.site.is_on_disk(url) or self.is_allowed_by_rule(url):
            return Risk.SAFE
        # What a page's scripts load, every visitor's browser loads too.
        if need & Need.BODY or not self.credentials.apply_to(url):
            return risk_of(url, need, has_login=False)
        risk = risk_of(url, need, has_login=True, start_admin_area=admin_area_of(self.site.home))
        return max(risk, Risk.DOUBTFUL) if not need & Need.START_URL and self.is_login_page(url) else risk

    def has_login(self, url: str, need: int) -> bool:
        return self.credentials.apply_to(url) and not self.is_anonymous(url, need)

    def is_anonymous(self, url: str, need: int) -> bool:
        """True if the request must leave out the login that we have for the URL."""
        if need & (Need.BODY | Need.START_URL) or not self.credentials.apply_to(url):
            return False
        only_after_anonymous = need & (Need.AFTER_ANONYMOUS | Need.AFTER_LOGIN | Markup.LINKED) == Need.AFTER_ANONYMOUS
        return only_after_anonymous or self.risk(url, need) != Risk.SAFE

    def may_read(self, url: str) -> bool:
        url = self.site.local(url)
        if url not in self.site or (self._include and not self._matches(self._include, url)):
            return False
        return self.crawl.should_crawl is None or bool(self.crawl.should_crawl(self.site.display(url)))

    def _matches(self, patterns: RegexIndex[re.Pattern[str]], url: str) -> bool:
        shown = self.site.display(url)
        return matches_any(patterns.candidates(shown, by_name(shown)), shown)
