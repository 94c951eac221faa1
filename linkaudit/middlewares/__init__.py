"""Downloader middlewares. A request passes them in the order of settings.py, and its response passes them in reverse.

A request with no `Fetch` in its meta comes from a user's own callback, and is left alone.
"""
