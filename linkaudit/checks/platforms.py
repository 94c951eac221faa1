"""Links to an item, such as a video, on a site that has an endpoint to tell whether it exists."""

import re
from functools import cache
from typing import Any, NamedTuple

from linkaudit import data


class PlatformItem(NamedTuple):
    """See data/platforms.toml."""

    endpoint: str
    gone: dict[str, str]  # an error message for each status
    refused: dict[str, str]


@cache
def _platforms() -> list[tuple[re.Pattern[str], dict[str, Any]]]:
    return [(re.compile(platform["pattern"]), platform) for platform in data.load("platforms")["platform"]]


def item_at(url: str) -> PlatformItem | None:
    for pattern, platform in _platforms():
        if match := pattern.match(url):
            return PlatformItem(platform["endpoint"].format(id=match[1]), platform["gone"], platform.get("refused", {}))
    return None
