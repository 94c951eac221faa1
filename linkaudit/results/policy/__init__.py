"""What counts: baselines, ignores, thresholds and history."""
