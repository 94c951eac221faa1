"""From the facts in the store to verdicts, rows and a summary. No other package assigns a verdict."""
