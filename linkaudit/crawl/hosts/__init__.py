"""When a host gets a request, and when it gets one again."""
