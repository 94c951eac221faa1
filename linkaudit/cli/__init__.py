"""The `linkaudit` command. Scrapy is imported only by the commands that crawl, so `--help` is quick."""

from __future__ import annotations

import sys

from cyclopts import App, CycloptsError

from linkaudit import __version__
from linkaudit.cli import audit, history, schedule
from linkaudit.core.errors import Exit, LinkauditError
from linkaudit.reports.screen import Screen

app = App(
    name="linkaudit",
    version=__version__,
    help="Find the broken links of a site: on which page and line, why, and what to put there instead.",
    help_epilogue="Exit status: 0 nothing is broken, 1 something is, 2 usage, 3 the audit failed, 130 interrupted.\n",
    help_format="plaintext",
    usage="Usage: linkaudit URL|FOLDER [OPTIONS], linkaudit --sitemap URL [OPTIONS], or linkaudit COMMAND",
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.default(audit.audit)
app.command(audit.demo, usage="Usage: linkaudit demo [OPTIONS]")
app.command(history.report, usage="Usage: linkaudit report DB [OPTIONS]")
app.command(history.diff, usage="Usage: linkaudit diff DB")
app.command(history.recheck, usage="Usage: linkaudit recheck DB [OPTIONS]")
app.command(history.redirects, usage="Usage: linkaudit redirects DB --format nginx|apache|netlify")
app.command(schedule.schedule, usage="Usage: linkaudit schedule SITES [--wait]")


def main() -> None:
    try:
        status = app(print_error=False, exit_on_error=False)
    except CycloptsError as error:
        Screen(sys.stderr).error(" ".join(str(error).split()))
        status = Exit.USAGE
    except LinkauditError as error:
        Screen(sys.stderr).error(str(error))
        status = error.status
    except KeyboardInterrupt:
        status = Exit.INTERRUPTED
    sys.exit(int(status or 0))
