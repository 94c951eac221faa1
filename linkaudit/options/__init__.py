"""The one options model, and how it is filled."""

from linkaudit.options.loading import load_options
from linkaudit.options.model import Options

__all__ = ["Options", "load_options"]
