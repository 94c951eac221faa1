"""Redirects as a move to a new site needs them: one hop, permanent, and to the page's own successor."""

from collections.abc import Iterable

from linkaudit.checks.verdicts import is_permanent
from linkaudit.core import urls
from linkaudit.core.flags import Markup
from linkaudit.core.models import Outcome, Reason, Target, Verdict

_MANY = 3


def _redirects_home(chain: list[Target]) -> bool:
    return len(chain) > 1 and urls.points_home(chain[-1].url) and not urls.is_home(chain[0].url)


class MigrationChecker:
    def __init__(self, chains: Iterable[list[Target]]) -> None:
        self._many_go_home = len({chain[0].id for chain in chains if _redirects_home(chain)}) >= _MANY

    def check(self, outcome: Outcome, need: int, chain: list[Target]) -> Outcome:
        """For an address of the site whose redirects end at something that works."""
        statuses = [hop.result.status for hop in chain[:-1] if hop.result]
        if self._many_go_home and _redirects_home(chain):
            reason, error = Reason.REDIRECT_TO_HOME, "is one of many addresses that are sent to the home page"
            outcome = outcome._replace(suggestion=None)
        elif len(statuses) > 1:
            reason, error = Reason.REDIRECT_CHAIN, f"takes {len(statuses)} redirects where one would do"
        elif not is_permanent(chain) and need & Markup.LISTED:
            reason = Reason.TEMPORARY_REDIRECT
            error = f"redirects with {statuses[0]}, where a move calls for 301 or 308"
        else:
            return outcome
        return outcome._replace(verdict=Verdict.WARNING, reason=reason, error=error)
