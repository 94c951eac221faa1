"""Failures that end in one line for the user, and the exit statuses."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum


class Exit(IntEnum):
    CLEAN = 0
    BROKEN = 1
    USAGE = 2
    FAILED = 3
    INTERRUPTED = 130


class LinkauditError(Exception):
    """The audit could not be done or delivered."""

    status = Exit.FAILED


class UsageError(LinkauditError):
    """An option, or a file that an option names, is wrong."""

    status = Exit.USAGE


@contextmanager
def using(path: str, verb: str = "read") -> Iterator[None]:
    """Around work on a path that the user named."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"can't {verb} {path}: {error.strerror}") from None
