"""What the summary says."""
