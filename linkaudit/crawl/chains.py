"""Redirect chains that failed in a way that a browser might not."""

from __future__ import annotations

from linkaudit.core.model import Reason, Target, Verdict
from linkaudit.core.verdicts import chain_from, trouble_with
from linkaudit.store.targets import Targets

_COOKIE_ROUNDS = 3


def hops_to_ask_again(targets: Targets) -> set[int]:
    """A server may redirect HEAD elsewhere than GET, and a loop may end once its cookie is sent back."""
    again: set[int] = set()
    for target in targets.redirecting():
        chain, fault = chain_from(target, targets.find)
        trouble = fault or trouble_with(chain[-1].answer, on_site=True)
        if trouble is None or trouble.verdict not in (Verdict.BROKEN, Verdict.UNVERIFIED):
            continue
        by_head = [hop for hop in chain if hop.answer and hop.answer.method == "HEAD" and not hop.rounds]
        again.update(hop.id for hop in by_head[:1])
        if not by_head and trouble.reason == Reason.REDIRECT_LOOP:
            again.update(hop.id for hop in _cookie_loop(chain) if hop.rounds < _COOKIE_ROUNDS)
    return again


def _cookie_loop(chain: list[Target]) -> list[Target]:
    """The hop that the loop comes back to, if a cookie was set on the way."""
    last = chain[-1].answer
    if not any(hop.answer and hop.answer.sets_cookie for hop in chain) or not last or not last.location:
        return []
    return [hop for hop in chain if hop.url == last.location.partition("#")[0]]
