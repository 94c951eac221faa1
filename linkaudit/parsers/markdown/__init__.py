"""Parsing Markdown."""
