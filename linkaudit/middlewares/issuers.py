"""Fetching the intermediate certificates that a server leaves out, from the address that its own certificate gives."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler

from linkaudit.core import urls
from linkaudit.core.flags import Need
from linkaudit.crawl.components import AuditComponent
from linkaudit.crawl.job import JOB_KEY
from linkaudit.download.errors import DownloadError
from linkaudit.download.tls import CHAIN_KEY, SENT_CERTIFICATES_KEY, Authorities

_MAX_FETCHES = 3  # for one host


class IssuerMiddleware(AuditComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._authorities = Authorities(self.context.options.ca_file)
        self._chains: dict[str, asyncio.Task[bytes | None]] = {}  # by origin

    def process_request(self, request: Request) -> None:
        chain = self._chains.get(urls.origin_of(request.url)) if self._chains else None
        if chain and chain.done() and not chain.cancelled():
            request.meta[CHAIN_KEY] = chain.result()

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        sent, job = request.meta.pop(SENT_CERTIFICATES_KEY, None), request.meta.get(JOB_KEY)
        if not (sent and job and isinstance(exception, DownloadError)) or CHAIN_KEY in request.meta:
            return None
        self.crawl.hosts.release(job)  # the certificate may be on the same host
        if (origin := urls.origin_of(request.url)) not in self._chains:
            self._chains[origin] = self.crawl.tasks.start(self._complete(sent))
        await asyncio.wait([self._chains[origin]])
        self.process_request(request)
        return request.copy() if request.meta.get(CHAIN_KEY) else None

    async def _complete(self, sent: bytes) -> bytes | None:
        """The chain from the server's certificate to an authority that we trust."""
        from linkaudit.download.chains import Chain  # it imports OpenSSL

        chain, internal = Chain(sent), self.crawl.internal
        for _ in range(_MAX_FETCHES):
            if not ((url := chain.issuer_url()) and self._may_fetch(url)):
                break
            reply = await internal.follow_from(await internal.get(url, Need.BODY), self._may_fetch)
            chain.add(reply.response.body)
            if verified := chain.verified(self._authorities.bundle):
                return verified
        return None

    def _may_fetch(self, url: str) -> bool:
        """Over https, the certificate's host could lack the same certificate."""
        return url.startswith("http://") and self.crawl.filter.allows(url)
