"""What a broken link should have been. A wrong suggestion is worse than none, so a guess must be the only match."""
