"""Importing our libraries in less time."""

from __future__ import annotations

import gc
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports() -> Iterator[None]:
    """Saves about a quarter of a second, a tenth of a small audit.

    Each of Scrapy's deprecated classes calls `inspect.stack()`, which reads the source of every frame, only to name
    the module of its caller. It is handed that module in the place of the frame.
    """
    stack = inspect.stack
    inspect.stack = lambda *_: [(), (sys.modules[sys._getframe(2).f_globals["__name__"]],)]
    gc.disable()
    try:
        yield
    finally:
        inspect.stack = stack
        gc.freeze()
        gc.enable()
