"""Parsing web pages. Only this package uses turbohtml."""
