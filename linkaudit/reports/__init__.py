"""Reports, one module for each format. None of them needs Scrapy."""
