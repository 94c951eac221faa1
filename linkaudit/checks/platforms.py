"""Links to an item, such as a video, on a site that has an endpoint to tell whether it exists."""

import re
from typing import NamedTuple

from linkaudit import data


class PlatformItem(NamedTuple):
    name: str  # such as "YouTube video"
    endpoint: str
    gone: list[int]  # the endpoint's statuses for an item that doesn't exist


def item_at(url: str) -> PlatformItem | None:
    for platform in data.load("platforms")["platform"]:
        if match := re.match(platform["pattern"], url):
            name = f"{platform['name']} {platform['item']}"
            return PlatformItem(name, platform["endpoint"].format(id=match[1]), platform["gone"])
    return None
