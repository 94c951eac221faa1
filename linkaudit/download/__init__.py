"""Sending requests: libcurl, DNS, proxies, certificates and the browser."""
