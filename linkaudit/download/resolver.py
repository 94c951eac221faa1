"""Looking up host names once, so that the addresses that were vetted are the ones that are contacted."""

from __future__ import annotations

import asyncio
import contextlib
import socket
import threading
from typing import Any

from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from linkaudit.core.addresses import known_addresses
from linkaudit.core.models import Reason, Trouble, Verdict

RESOLVER_DOWN = Trouble(Verdict.UNVERIFIED, Reason.UNREACHABLE, "our own DNS resolver is not answering")
_NO_ANSWER = Trouble(Verdict.UNVERIFIED, Reason.DNS, "the host's name servers gave no answer")
_NO_SUCH_NAME = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))

Addresses = tuple[str, ...]


def no_such_host(hostname: str) -> Trouble:
    return Trouble(Verdict.BROKEN, Reason.DNS, f"there is no host {hostname}")


@implementer(IHostnameResolver)
class Resolver:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._known: dict[str, Addresses | Trouble] = {}
        self._lookups: dict[str, asyncio.Task[Addresses | Trouble]] = {}
        self._last_good: str | None = None

    async def resolve(self, hostname: str) -> Addresses | Trouble:
        if hostname in self._known:
            return self._known[hostname]
        if hostname not in self._lookups:
            self._lookups[hostname] = asyncio.create_task(self._resolve(hostname))
            self._lookups[hostname].add_done_callback(lambda _: self._lookups.pop(hostname))
        return await asyncio.shield(self._lookups[hostname])

    async def _resolve(self, hostname: str) -> Addresses | Trouble:
        addresses = known_addresses(hostname)
        if addresses is None:
            addresses = await self._ask(hostname)
            if addresses:
                self._last_good = hostname
            elif self._last_good and not await self._ask(self._last_good):
                return RESOLVER_DOWN  # a name that resolved before doesn't now
        if addresses is None:
            return _NO_ANSWER if self._last_good else RESOLVER_DOWN
        self._known[hostname] = addresses or no_such_host(hostname)
        return self._known[hostname]

    async def _ask(self, hostname: str) -> Addresses | None:
        """Empty if there is no such name, and None if the resolver can't tell."""
        loop = asyncio.get_running_loop()
        result: asyncio.Queue[Addresses | None] = asyncio.Queue()

        def look_up() -> None:
            addresses: Addresses | None
            try:
                found = socket.getaddrinfo(hostname, None, type=socket.SOCK_STREAM)
                addresses = tuple(dict.fromkeys(str(entry[4][0]) for entry in found))
            except OSError as error:
                addresses = () if error.errno in _NO_SUCH_NAME else None
            except UnicodeError:  # a label that is empty or too long
                addresses = ()
            with contextlib.suppress(RuntimeError):  # the audit is over
                loop.call_soon_threadsafe(result.put_nowait, addresses)

        # A pool's threads are joined at exit, and a lookup that hangs would hold up Ctrl-C.
        threading.Thread(target=look_up, daemon=True).start()
        try:
            return await asyncio.wait_for(result.get(), self._timeout)
        except TimeoutError:
            return None

    def close(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()

    def resolveHostName(
        self,
        resolutionReceiver: Any,
        hostName: str,
        portNumber: int = 0,
        addressTypes: Any = None,
        transportSemantics: str = "TCP",
    ) -> Any:
        """Twisted's way in. It gets only what `resolve` has already returned."""
        addresses = self._known.get(hostName) or self._known.get(hostName.encode("idna").decode(), ())
        resolutionReceiver.resolutionBegan(None)
        for address in () if isinstance(addresses, Trouble) else addresses:
            family = IPv6Address if ":" in address else IPv4Address
            resolutionReceiver.addressResolved(family("TCP", address, portNumber))
        resolutionReceiver.resolutionComplete()
