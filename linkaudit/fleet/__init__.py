"""Sending many audits to Scrapyd nodes."""
