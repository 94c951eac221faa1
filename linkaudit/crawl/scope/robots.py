"""The site's robots.txt. Other hosts are never crawled, so theirs are not requested."""

import re
from typing import TYPE_CHECKING

from linkaudit.checks.verdicts import status_line
from linkaudit.core import urls
from linkaudit.core.errors import LinkauditError
from linkaudit.core.flags import Markup
from linkaudit.core.text import text_of
from linkaudit.crawl.part import CrawlPart
from linkaudit.store.state import ROBOTS_ERROR

if TYPE_CHECKING:
    from protego import Protego

_AGENT = "linkaudit"
# RFC 9309 compares whole names, without a version. Protego takes any part of our name for ours, and keeps the version.
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*:[ \t]*([a-z_-]+).*", re.I | re.M)
_LONGEST_DELAY = 120
_BYTES_READ = 512 * 1024  # RFC 9309 asks for at least 500 KiB


def _as_ours_or_other(line: re.Match[str]) -> str:
    return f"User-agent: {_AGENT if line[1].lower() == _AGENT else 'other'}"


class Robots(CrawlPart):
    def _set_up(self) -> None:
        self._is_obeyed = not (self.options.ignore_robots or self.site.is_folder)
        self._rules: dict[str, Protego | None] = {}

    def is_due(self, origin: str) -> bool:
        return self._is_obeyed and origin not in self._rules

    async def load(self, origin: str) -> None:
        """Without a file nothing is forbidden: the site's owner asked for this audit."""
        self._rules[origin] = None
        _, result, response, _ = await self.crawl.internal.follow(f"{origin}/robots.txt", Markup.SITEMAP, retries=1)
        throttle = self.crawl.hosts.site.throttle
        if result.status and result.status >= 500:
            self.store.state.set(ROBOTS_ERROR, f"{origin}/robots.txt returned {status_line(result.status)}")
        elif result.succeeded and response.body:
            throttle.crawl_delay = max(throttle.crawl_delay, self._add(origin, response.body))
        throttle.sent(result.sent_at)

    def _add(self, origin: str, body: bytes) -> float:
        """Returns its Crawl-delay."""
        from protego import Protego

        text = text_of(body[:_BYTES_READ]).replace("\r", "\n")
        rules = self._rules[origin] = Protego.parse(_AGENT_LINE.sub(_as_ours_or_other, text))
        delay = rules.crawl_delay(_AGENT) or 0.0
        if delay > _LONGEST_DELAY:
            raise LinkauditError(
                f"{origin}/robots.txt asks for {delay:g} s between requests, and an audit waits at most "
                f"{_LONGEST_DELAY} s; if the site is yours, add --ignore-robots"
            )
        return delay

    def allows(self, url: str) -> bool:
        rules = self._rules.get(urls.origin_of(url))
        return rules is None or rules.can_fetch(url, _AGENT)
