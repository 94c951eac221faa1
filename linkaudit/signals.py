"""Scrapy signals that an audit sends. docs/reference/python.md has examples."""

about_to_request = object()  # (url, method), for retries, probes and robots.txt too
checked = object()  # (url, status_code, verdict, error): one URL's own result, before the whole site is known
crawl_stopped = object()  # (), when the crawl ends early and the downloads under way are to be aborted
crawl_ended = object()  # (), before the links are evaluated
finished = object()  # (summary), once every feed is written
