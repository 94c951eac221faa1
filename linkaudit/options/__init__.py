"""The options model and its loader."""

from linkaudit.options.loading import load_options
from linkaudit.options.model import Options

__all__ = ["Options", "load_options"]
