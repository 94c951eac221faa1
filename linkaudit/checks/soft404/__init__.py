"""Error pages with status 200."""
