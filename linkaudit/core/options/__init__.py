"""The one options model, and how it is filled."""

from linkaudit.core.options.loading import load_options
from linkaudit.core.options.model import Options

__all__ = ["Options", "load_options"]
