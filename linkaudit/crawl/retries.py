"""Redirect chains that failed in a way that a browser might not."""

from __future__ import annotations

from collections import defaultdict

from linkaudit.checks.verdicts import chain_from, trouble_with
from linkaudit.core.models import PERMANENT_REDIRECTS, Reason, Target, Verdict
from linkaudit.store.targets import Targets

_COOKIE_ROUNDS = 3


def hops_to_ask_again(targets: Targets) -> set[int]:
    """A server may redirect HEAD elsewhere than GET, and a loop may end once its cookie is sent back."""
    again: set[int] = set()
    by_gate: defaultdict[int, list[int]] = defaultdict(list)
    for target in targets.redirecting():
        chain, fault = chain_from(target, targets.find)
        if _enters_a_gate(chain) and not target.rounds:
            by_gate[chain[1].id].append(target.id)
        trouble = fault or trouble_with(chain[-1].result, on_site=True)
        if trouble is None or trouble.verdict not in (Verdict.BROKEN, Verdict.UNVERIFIED):
            continue
        by_head = [hop for hop in chain if hop.result and hop.result.method == "HEAD" and not hop.rounds]
        again.update(hop.id for hop in by_head[:1])
        if not by_head and trouble.reason == Reason.REDIRECT_LOOP:
            again.update(hop.id for hop in _cookie_loop(chain) if hop.rounds < _COOKIE_ROUNDS)
    # A gate that several links share sends each visitor back to where they came from, so its one answer is no guide.
    return again.union(*(ids for ids in by_gate.values() if len(ids) > 1))


def _enters_a_gate(chain: list[Target]) -> bool:
    """Two temporary redirects, of which the second sets a cookie."""
    answers = [hop.result for hop in chain[:2] if hop.result and hop.result.location]
    is_temporary = all(result.status and result.status not in PERMANENT_REDIRECTS for result in answers)
    return len(answers) == 2 and is_temporary and answers[1].sets_cookie


def _cookie_loop(chain: list[Target]) -> list[Target]:
    """The hop that the loop comes back to, if a cookie was set on the way."""
    last = chain[-1].result
    if not any(hop.result and hop.result.sets_cookie for hop in chain) or not last or not last.location:
        return []
    return [hop for hop in chain if hop.url == last.location.partition("#")[0]]
