"""What is printed or logged."""
