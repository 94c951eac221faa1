"""Pure functions and values: no Scrapy, SQL or network."""
