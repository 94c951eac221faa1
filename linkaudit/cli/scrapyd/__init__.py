"""`linkaudit schedule`: sending many audits to Scrapyd nodes."""
