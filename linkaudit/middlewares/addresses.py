"""Keeping an audit off addresses that its site has no business with, whether by link, redirect or DNS answer."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler

from linkaudit.core import urls
from linkaudit.core.addresses import AddressScope, known_addresses, scope_of
from linkaudit.core.models import Reason, Trouble, Verdict
from linkaudit.crawl.components import Component
from linkaudit.crawl.job import META_KEY, Fetch
from linkaudit.download.errors import Refusal

_REFUSALS = {
    AddressScope.PRIVATE: Trouble(
        Verdict.WARNING, Reason.LOCAL_ADDRESS, "is a private address, so it was not requested"
    ),
    AddressScope.LINK_LOCAL: Trouble(
        Verdict.WARNING, Reason.LOCAL_ADDRESS, "is a link-local address, so it was not requested"
    ),
}


class AddressMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        start = self.audit.session.start
        self._typed = {urls.hostname_of(url) for url in (start.url, start.sitemap) if url}
        self._vetted: set[str] = set()

    async def process_request(self, request: Request) -> None:
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch and fetch.lane.host.given_up:
            raise Refusal(fetch.lane.host.given_up)
        hostname = urls.hostname_of(fetch.url if fetch else f"{request.url}/")
        if hostname in self._vetted:
            return
        addresses = await self.audit.resolver.resolve(hostname)
        if isinstance(addresses, Trouble):
            if request.meta.get("proxy") and known_addresses(hostname) is None:
                return  # the proxy may know names that we don't
            raise Refusal(addresses)
        scope = max(map(scope_of, addresses))
        if hostname not in self._typed and scope > AddressScope.PUBLIC and scope > await self._allowed_reach():
            raise Refusal(_REFUSALS[scope])
        self._vetted.add(hostname)

    async def _allowed_reach(self) -> AddressScope:
        """The site is private if the address that the user typed is. A folder is public, unless base_url isn't."""
        audit = self.audit
        if audit.options.allow_private:
            return AddressScope.PRIVATE
        hostname = urls.hostname_of(audit.session.start.home)
        addresses = (
            (known_addresses(hostname) or ()) if audit.session.folder else await audit.resolver.resolve(hostname)
        )
        is_private = (
            addresses and not isinstance(addresses, Trouble) and min(map(scope_of, addresses)) > AddressScope.PUBLIC
        )
        return AddressScope.PRIVATE if is_private else AddressScope.PUBLIC
