"""The `linkaudit` command. Scrapy is imported only by the commands that crawl, so `--help` is quick."""

from __future__ import annotations

import sys

from linkaudit.cli.imports import quick_imports
from linkaudit.core.errors import Exit, LinkauditError
from linkaudit.reports.screen import Screen


def main() -> None:
    try:
        with quick_imports():
            from linkaudit.cli.parser import parse
        command, arguments = parse(sys.argv[1:])
        status = command(**arguments)
    except LinkauditError as error:
        Screen(sys.stderr).error(str(error))
        status = error.status
    except KeyboardInterrupt:
        status = Exit.INTERRUPTED
    sys.exit(int(status))
