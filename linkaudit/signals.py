"""Scrapy signals that an audit sends. docs/extending.md has examples."""

about_to_request = object()  # (url, method), for retries, probes and robots.txt too
checked = object()  # (url, status_code, verdict, error): one URL's own answer, before the whole site is known
crawl_ended = object()  # (), before the links are judged
finished = object()  # (summary), once every feed is written
