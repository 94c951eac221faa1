"""What a broken link should have been. A wrong suggestion is worse than none, so each guess must stand alone."""
