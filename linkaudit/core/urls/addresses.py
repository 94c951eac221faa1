"""Which network addresses an audit may contact."""

from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
# Cloud metadata services that stand outside the link-local ranges.
_METADATA = {ip_address("fd00:ec2::254"), ip_address("100.100.100.200")}


class AddressScope(IntEnum):
    """An audit may contact addresses up to a given reach."""

    PUBLIC = 0
    PRIVATE = 1
    LINK_LOCAL = 2


def parse_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text)
    except ValueError:
        return None


def scope_of(text: str) -> AddressScope:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_link_local or address in _METADATA:
        return AddressScope.LINK_LOCAL
    return AddressScope.PUBLIC if address.is_global and not address.is_multicast else AddressScope.PRIVATE


def known_addresses(hostname: str) -> tuple[str, ...] | None:
    """The addresses of a name that needs no lookup (RFC 6761); None for any other."""
    name = hostname.rstrip(".")
    if parse_address(name):
        return (name,)
    top = name.rpartition(".")[2]
    return {"localhost": ("127.0.0.1", "::1"), "invalid": ()}.get(top)


def is_loopback(hostname: str) -> bool:
    return any(ip_address(address).is_loopback for address in known_addresses(hostname) or ())
