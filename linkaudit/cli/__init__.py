"""The `linkaudit` command. Scrapy is imported only by the commands that crawl, so `--help` is quick."""

import gc
import os
import sys
import traceback
from collections.abc import Callable

from linkaudit.core.errors import Exit, LinkauditError
from linkaudit.reports.terminal.console import Console


def main() -> None:
    sys.exit(int(status_of(_run)))


def _run() -> int:
    gc.set_threshold(1_000_000)  # imports make no garbage, and collecting would take a tenth of their time
    from linkaudit.cli.arguments import parse

    command, arguments = parse(sys.argv[1:])
    return command(**arguments)


def status_of(command: Callable[[], int]) -> int:
    """Every way to end gets a documented status. A crash would exit with 1, and a closed pipe with 120."""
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
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # what can't be written is dropped
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
