"""Servers, and ways to run the product against them."""
