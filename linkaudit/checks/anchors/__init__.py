"""Whether a page has the anchor that a link names."""
