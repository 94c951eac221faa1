"""Sizes past which a document or a redirect chain is refused. docs/limits.md states them for users."""

MIB = 1 << 20

PAGE_BYTES = 32 * MIB
SITEMAP_BYTES = 64 * MIB  # the sitemap protocol allows 50 MiB
PDF_BYTES = 64 * MIB
INPUT_BYTES = 512 * MIB  # a baseline or a list of URLs
REDIRECT_HOPS = 20  # as in browsers
