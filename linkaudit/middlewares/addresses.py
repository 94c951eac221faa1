"""Refusing private and link-local addresses, whether a link, a redirect or a DNS answer names them."""

from scrapy import Request
from scrapy.crawler import Crawler

from linkaudit.checks.examples import EXAMPLE, kind_of_name
from linkaudit.core import urls
from linkaudit.core.models import Failure, FailureCode
from linkaudit.core.urls.addresses import AddressScope, is_loopback, known_addresses, scope_of
from linkaudit.crawl.components import AuditComponent
from linkaudit.download.errors import DownloadError
from linkaudit.download.proxies import sends_name
from linkaudit.download.resolver import Addresses, Resolver
from linkaudit.download.transfer import ADDRESSES_KEY

_REFUSALS = {
    AddressScope.PRIVATE: Failure(FailureCode.LOCAL_ADDRESS, "is a private address, so it was not requested"),
    AddressScope.LINK_LOCAL: Failure(FailureCode.LOCAL_ADDRESS, "is a link-local address, so it was not requested"),
}
_FINAL = (FailureCode.LOCAL_ADDRESS, FailureCode.EXAMPLE)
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
        elif addresses.code not in _FINAL and known_addresses(hostname) is None and sends_name(request):
            request.meta.pop(ADDRESSES_KEY, None)  # the proxy may know names that we don't
        else:
            raise DownloadError(addresses)

    async def _vet(self, hostname: str) -> Addresses | Failure:
        if hostname not in self._start_hosts and await self._is_example(hostname):
            return EXAMPLE
        addresses = await self._resolver.resolve(hostname)
        if isinstance(addresses, Failure) or hostname in self._start_hosts:
            return addresses
        scope = max(map(scope_of, addresses))
        may_be_private = scope == AddressScope.PRIVATE and await self._may_be_private()
        return addresses if scope == AddressScope.PUBLIC or may_be_private else _REFUSALS[scope]

    async def _is_example(self, hostname: str) -> bool:
        """Not if the site is itself among such names. From a preview on loopback, the name must prove to be private."""
        if not (kind := kind_of_name(hostname, self.context.site)):
            return False
        if kind != "private" or not await self._may_be_private():
            return True
        if not any(map(is_loopback, await self._site_addresses())):
            return False
        return not _are_private(await self._resolver.resolve(hostname))

    async def _may_be_private(self) -> bool:
        return self.context.options.allow_private or _are_private(await self._site_addresses())

    async def _site_addresses(self) -> Addresses:
        """A folder is public, unless its base_url is not."""
        hostname = urls.hostname_of(self.context.start.home)
        addresses = known_addresses(hostname) if self.context.folder else await self._resolver.resolve(hostname)
        return () if addresses is None or isinstance(addresses, Failure) else addresses


def _are_private(addresses: Addresses | Failure) -> bool:
    scopes = [] if isinstance(addresses, Failure) else list(map(scope_of, addresses))
    return bool(scopes) and AddressScope.PUBLIC not in scopes
