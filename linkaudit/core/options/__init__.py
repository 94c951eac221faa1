"""The options model and its loader."""

from linkaudit.core.options.loading import load_options
from linkaudit.core.options.model import Options

__all__ = ["Options", "load_options"]
