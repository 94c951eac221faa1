"""Maps every way that a command can end to a documented exit status."""

import os
import sys
import traceback
from collections.abc import Callable

from linkaudit.core.errors import Exit, LinkauditError
from linkaudit.reports.terminal.console import Console


def status_of(command: Callable[[], int]) -> int:
    """By default a crash would exit with 1, which means broken links, and a closed pipe with 120."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # as after `2>&-`
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
        elif sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:  # a file would get a legacy code page
            getattr(sys, name).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return command()
    except LinkauditError as error:
        Console(sys.stderr).error(str(error))
        return error.status
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except Exception:
        traceback.print_exc()
        return Exit.FAILED
    finally:
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
