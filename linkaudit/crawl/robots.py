"""The site's robots.txt. Other hosts are never crawled, so theirs are not asked for."""

from __future__ import annotations

import re

from protego import Protego

from linkaudit.core import urls
from linkaudit.core.models import Need, Reason, Trouble, Verdict
from linkaudit.crawl.filters import UrlFilter
from linkaudit.crawl.hosts import Host
from linkaudit.crawl.internal_requests import InternalRequests

DISALLOWED = Trouble(Verdict.SKIPPED, Reason.ROBOTS, "is disallowed by the site's robots.txt")
AGENT = "linkaudit"
# Protego takes any part of our name for ours, where RFC 9309 wants the whole.
_OTHER_AGENT = re.compile(rf"^[ \t]*user-?agent[ \t]*:[ \t]*(?!{AGENT}\b)[\w-].*", re.I | re.M)
_BYTES_READ = 512 * 1024  # RFC 9309 asks for at least 500 KiB


class Robots:
    def __init__(self, internal: InternalRequests, url_filter: UrlFilter, site_host: Host, is_obeyed: bool) -> None:
        self._internal = internal
        self._filter = url_filter
        self._site_host = site_host
        self._is_obeyed = is_obeyed
        self._rules: dict[str, Protego | None] = {}

    def is_known(self, origin: str) -> bool:
        return not self._is_obeyed or origin in self._rules

    async def load(self, origin: str) -> None:
        """A file that can't be had forbids nothing: the owner asked for this audit."""
        self._rules[origin] = None
        fetch, response = await self._internal.follow(
            f"{origin}/robots.txt", Need.SITEMAP, self._filter.may_request, retries=1
        )
        if fetch.result.succeeded:
            text = response.body[:_BYTES_READ].decode("utf-8-sig", "replace").replace("\r", "\n")
            rules = self._rules[origin] = Protego.parse(_OTHER_AGENT.sub("User-agent: other", text))
            throttle = self._site_host.throttle
            throttle.crawl_delay = max(throttle.crawl_delay, rules.crawl_delay(AGENT) or 0.0)
            throttle.sent(fetch.sent_at)

    def allows(self, url: str) -> bool:
        rules = self._rules.get(urls.origin_of(url))
        return rules is None or rules.can_fetch(url, AGENT)
