"""Telling people what newly broke, through Apprise. Only an audit with `notify` or `owner` imports this."""
