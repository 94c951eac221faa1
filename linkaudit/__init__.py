"""A broken-link checker built on Scrapy."""

from importlib import import_module
from typing import TYPE_CHECKING

from linkaudit.core.version import __version__ as __version__

__all__ = ["LinkauditError", "Report", "Row", "Summary", "UsageError", "audit"]

if TYPE_CHECKING:
    from linkaudit.api import Report, audit
    from linkaudit.core.errors import LinkauditError, UsageError
    from linkaudit.core.rows import Row
    from linkaudit.results.summary.model import Summary
else:

    def __getattr__(name):  # so that importing one module of the package doesn't import them all
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("linkaudit.api"), name)
