"""Recognising action links, tokens, login pages and bot walls."""
