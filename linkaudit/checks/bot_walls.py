"""Bot walls, known by their response headers."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Signature(NamedTuple):
    vendor: str
    header: str
    value: str = ""
    statuses: tuple[int, ...] = ()  # given where the header also comes with ordinary answers


SIGNATURES = (
    Signature("Cloudflare", "cf-mitigated", "challenge"),
    Signature("AWS WAF", "x-amzn-waf-action"),
    Signature("Vercel", "x-vercel-mitigated"),
    Signature("Vercel", "x-vercel-challenge-token"),
    Signature("DataDome", "x-datadome", statuses=(401, 403, 405, 429)),
    Signature("DataDome", "x-dd-b", statuses=(401, 403, 405, 429)),
    Signature("Akamai", "server", "akamaighost", (403,)),
    Signature("Akamai", "akamai-grn", statuses=(403,)),
)
_ANY_WALL = 999


def bot_wall_in(status: int, header: Callable[[str], str | None]) -> str | None:
    """A sentence about the wall that gave this answer, if one did."""
    if status == _ANY_WALL:
        return "a bot wall answered with status 999"
    for signature in SIGNATURES:
        if signature.statuses and status not in signature.statuses:
            continue
        value = header(signature.header)
        if value is not None and signature.value in value.lower():
            return f"a bot wall ({signature.vendor}) answered in place of the page"
    return None
