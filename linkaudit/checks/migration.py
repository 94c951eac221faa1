"""Redirects as a move to a new site needs them: one hop, permanent, and to the page's own successor."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from linkaudit.checks.verdicts import is_permanent
from linkaudit.core import urls
from linkaudit.core.models import Judgement, Need, Reason, Target, Verdict

_MANY = 3


def _is_sent_home(chain: list[Target]) -> bool:
    return len(chain) > 1 and urls.points_home(chain[-1].url) and not urls.is_home(chain[0].url)


class Migration:
    def __init__(self, chains: Iterable[list[Target]]) -> None:
        self._many_go_home = len({chain[0].id for chain in chains if _is_sent_home(chain)}) >= _MANY

    def judge(self, judgement: Judgement, need: int, chain: list[Target]) -> Judgement:
        """For an address of the site whose redirects end at something that works."""
        statuses = [hop.answer.status for hop in chain[:-1] if hop.answer]
        if self._many_go_home and _is_sent_home(chain):
            reason, error = Reason.REDIRECT_TO_HOME, "is one of many addresses that are sent to the home page"
            judgement = replace(judgement, suggestion=None)
        elif len(statuses) > 1:
            reason, error = Reason.REDIRECT_CHAIN, f"takes {len(statuses)} redirects where one would do"
        elif not is_permanent(chain) and need & Need.LISTED:
            reason, error = (
                Reason.TEMPORARY_REDIRECT,
                f"redirects with {statuses[0]}, where a move calls for 301 or 308",
            )
        else:
            return judgement
        return replace(judgement, verdict=Verdict.WARNING, reason=reason, error=error)
