"""The running audit: what to ask next, when a host may be asked, and what to keep of the answers."""
