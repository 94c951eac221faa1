"""From verdicts to rows and a summary."""
