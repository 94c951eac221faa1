"""What is requested, and what is read."""
