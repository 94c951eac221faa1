"""Report formats, and the feed exports that write them."""
