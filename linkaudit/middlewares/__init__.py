"""Downloader middlewares. A request passes them in the order of settings.py, and its response in reverse.

A request with no `Job` in its meta comes from a user's own code, and is handled by Scrapy's middlewares as usual.
"""
