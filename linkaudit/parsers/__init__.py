"""From bytes to a `Document`, and from users' files to links."""
