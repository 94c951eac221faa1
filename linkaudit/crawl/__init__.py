"""The running audit: which URL is requested next, when, and what is stored of the response."""
