"""Sizes past which a document or a redirect chain is refused. docs/reference/limits.md states them for users."""

import sys

MIB = 1 << 20

PAGE_BYTES = 32 * MIB
SITEMAP_BYTES = 64 * MIB  # the sitemap protocol allows 50 MiB
OTHER_SITEMAP_BYTES = 16 * MIB  # of another host, which is read only for suggestions
PDF_BYTES = 64 * MIB
INPUT_BYTES = 512 * MIB  # a baseline or a list of URLs
REDIRECT_HOPS = 20  # as in browsers
_OTHER_FILES = 48  # the database, reports, pipes and the event loop's own


def max_connections() -> int:
    """A connection may take three file descriptors while it is made: for DNS, IPv6 and IPv4."""
    if sys.platform == "win32":
        return 160  # select() takes 512 sockets
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return 512 if soft == resource.RLIM_INFINITY else max(4, min(512, (soft - _OTHER_FILES) // 3))
