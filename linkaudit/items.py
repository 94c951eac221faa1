"""The item that passes through pipelines and feeds: one row of the report."""

from linkaudit.core.rows import Row

__all__ = ["Row"]
