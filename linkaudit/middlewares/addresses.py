"""Refusing private and link-local addresses, whether a link, a redirect or a DNS answer names them."""

from scrapy import Request
from scrapy.crawler import Crawler

from linkaudit.core import urls
from linkaudit.core.models import Failure, FailureCode
from linkaudit.core.urls.addresses import AddressScope, known_addresses, scope_of
from linkaudit.crawl.components import AuditComponent
from linkaudit.download.errors import DownloadError
from linkaudit.download.proxies import sends_name
from linkaudit.download.resolver import Addresses, Resolver
from linkaudit.download.transfer import ADDRESSES_KEY

_REFUSALS = {
    AddressScope.PRIVATE: Failure(FailureCode.LOCAL_ADDRESS, "is a private address, so it was not requested"),
    AddressScope.LINK_LOCAL: Failure(FailureCode.LOCAL_ADDRESS, "is a link-local address, so it was not requested"),
}
_NOT_WEB = Failure(FailureCode.SCHEME, "is not an http or https link")


class AddressMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        start = self.context.start
        self._resolver = Resolver(self.context.options.timeout)
        self._start_hosts = {urls.hostname_of(url) for url in (start.url, start.sitemap, *start.more) if url}
        self._vetted: dict[str, Addresses] = {}

    async def process_request(self, request: Request) -> None:
        if not request.url.startswith(urls.WEB):  # so that no link can make us read from the disk or a bucket
            raise DownloadError(_NOT_WEB)
        hostname = urls.hostname_of(request.url)
        addresses = self._vetted.get(hostname) or await self.crawl.tasks.run(self._vet(hostname))
        if not isinstance(addresses, Failure):
            request.meta[ADDRESSES_KEY] = self._vetted[hostname] = addresses
        elif addresses.code != FailureCode.LOCAL_ADDRESS and known_addresses(hostname) is None and sends_name(request):
            request.meta.pop(ADDRESSES_KEY, None)  # the proxy may know names that we don't
        else:
            raise DownloadError(addresses)

    async def _vet(self, hostname: str) -> Addresses | Failure:
        addresses = await self._resolver.resolve(hostname)
        if isinstance(addresses, Failure) or hostname in self._start_hosts:
            return addresses
        scope = max(map(scope_of, addresses))
        return _REFUSALS[scope] if scope > AddressScope.PUBLIC and scope > await self._allowed_scope() else addresses

    async def _allowed_scope(self) -> AddressScope:
        """The site is private if its start URL is. A folder is public, unless its base_url is not."""
        if self.context.options.allow_private:
            return AddressScope.PRIVATE
        hostname = urls.hostname_of(self.context.start.home)
        addresses = known_addresses(hostname) if self.context.folder else await self._resolver.resolve(hostname)
        is_private = (
            addresses and not isinstance(addresses, Failure) and min(map(scope_of, addresses)) > AddressScope.PUBLIC
        )
        return AddressScope.PRIVATE if is_private else AddressScope.PUBLIC
