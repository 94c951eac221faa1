"""The site's robots.txt. Other hosts are never crawled, so theirs are not requested."""

import re
from typing import TYPE_CHECKING

from linkaudit.core import urls

if TYPE_CHECKING:
    from protego import Protego

_AGENT = "linkaudit"
# Protego takes any part of our name for ours, where RFC 9309 wants the whole.
_OTHER_AGENT = re.compile(rf"^[ \t]*user-?agent[ \t]*:[ \t]*(?!{_AGENT}\b)[\w-].*", re.I | re.M)
_BYTES_READ = 512 * 1024  # RFC 9309 asks for at least 500 KiB


class Robots:
    def __init__(self, is_obeyed: bool) -> None:
        self._is_obeyed = is_obeyed
        self._rules: dict[str, Protego | None] = {}

    def is_due(self, origin: str) -> bool:
        return self._is_obeyed and origin not in self._rules

    def add(self, origin: str, body: bytes) -> float:
        """Returns its Crawl-delay. Without a body nothing is forbidden: the site's owner asked for this audit."""
        self._rules[origin] = None
        if not body:
            return 0.0
        from protego import Protego

        text = body[:_BYTES_READ].decode("utf-8-sig", "replace").replace("\r", "\n")
        rules = self._rules[origin] = Protego.parse(_OTHER_AGENT.sub("User-agent: other", text))
        return rules.crawl_delay(_AGENT) or 0.0

    def allows(self, url: str) -> bool:
        rules = self._rules.get(urls.origin_of(url))
        return rules is None or rules.can_fetch(url, _AGENT)
