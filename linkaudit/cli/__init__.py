"""The `linkaudit` command. Scrapy is imported only by the commands that crawl, so `--help` is quick."""

import gc
import sys

from linkaudit.cli.exit_status import status_of


def main() -> None:
    sys.exit(int(status_of(_run)))


def _run() -> int:
    gc.set_threshold(1_000_000)  # imports make no garbage, and collecting would take a tenth of their time
    from linkaudit.cli.arguments import parse

    command, arguments = parse(sys.argv[1:])
    return command(**arguments)
