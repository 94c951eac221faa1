"""Cookies and the login."""
