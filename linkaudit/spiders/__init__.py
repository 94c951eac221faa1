"""The spiders: `linkcheck` starts at a page, `sitemap` at a sitemap, and `report` requests nothing."""
