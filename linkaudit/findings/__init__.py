"""Judging an audit from what the store holds. The order in which the crawl went can't change a verdict."""

from linkaudit.findings.assessment import Assessment

__all__ = ["Assessment"]
