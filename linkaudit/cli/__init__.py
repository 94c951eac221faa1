"""The `linkaudit` command. Scrapy is imported only by the commands that crawl, so `--help` is quick."""

from __future__ import annotations

import sys

from linkaudit.cli.exit_status import status_of
from linkaudit.cli.imports import quick_imports


def main() -> None:
    sys.exit(int(status_of(_run)))


def _run() -> int:
    with quick_imports():
        from linkaudit.cli.parser import parse
    command, arguments = parse(sys.argv[1:])
    return command(**arguments)
