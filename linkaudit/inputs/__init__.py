"""Files that users bring: earlier reports and lists of URLs."""
