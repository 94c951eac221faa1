"""Looking up each host name once, so that the addresses that were vetted are the ones that are contacted."""

import asyncio
import socket
from functools import partial

from linkaudit.core.interrupts import in_daemon_thread
from linkaudit.core.models import Failure, FailureCode
from linkaudit.core.urls.addresses import known_addresses

_RESOLVER_DOWN = Failure(FailureCode.UNREACHABLE, "our own DNS resolver is not answering")
_NO_ANSWER = Failure(FailureCode.DNS_NO_ANSWER, "the host's name servers gave no answer")
_NO_SUCH_NAME = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))

Addresses = tuple[str, ...]


class Resolver:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._known: dict[str, Addresses | Failure] = {}
        self._locks: dict[str, asyncio.Lock] = {}
        self._last_good: str | None = None

    async def resolve(self, hostname: str) -> Addresses | Failure:
        async with self._locks.setdefault(hostname, asyncio.Lock()):
            return self._known.get(hostname) or await self._resolve(hostname)

    async def _resolve(self, hostname: str) -> Addresses | Failure:
        addresses = known_addresses(hostname)
        if addresses is None:
            addresses = await self._look_up(hostname)
            if addresses:
                self._last_good = hostname
            elif self._last_good and not await self._look_up(self._last_good):
                return _RESOLVER_DOWN  # a name that resolved before doesn't now
        if addresses is None:
            return _NO_ANSWER if self._last_good else _RESOLVER_DOWN
        self._known[hostname] = addresses or Failure(FailureCode.NO_SUCH_HOST, f"there is no host {hostname}")
        return self._known[hostname]

    async def _look_up(self, hostname: str) -> Addresses | None:
        """Empty if there is no such name, and None if the resolver can't tell."""
        try:
            lookup = in_daemon_thread(partial(socket.getaddrinfo, hostname, None, type=socket.SOCK_STREAM))
            entries = await asyncio.wait_for(asyncio.wrap_future(lookup), self._timeout)
            return tuple(dict.fromkeys(str(entry[4][0]) for entry in entries))
        except OSError as error:  # a timeout too
            return () if error.errno in _NO_SUCH_NAME else None
        except UnicodeError:  # a label that is empty or too long
            return ()
