"""Parsing the files that users give: baselines, reports and tables."""
