"""Where reports are written."""
