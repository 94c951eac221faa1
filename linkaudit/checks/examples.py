"""Addresses that were written as examples, and that nobody is meant to follow."""

import re
from urllib.parse import unquote

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.models import Failure, FailureCode
from linkaudit.core.urls.site import FOLDER_ORIGIN, Site

EXAMPLE = Failure(FailureCode.EXAMPLE, "seems to be an example: its host can't be on the public internet")
BLANK = Failure(FailureCode.EXAMPLE, "seems to be an example, with a blank to fill in")


def kind_of_name(hostname: str, site: Site | None = None) -> str | None:
    """`documentation` or `private`, for a name that no public host can have. None if `site` has such a name too."""
    rules = data.load("examples")
    kind = next((kind for kind in ("documentation", "private") if re.search(rules[kind], hostname.rstrip("."))), None)
    has_address = kind and site and not site.home.startswith(FOLDER_ORIGIN)
    return None if site and has_address and kind == kind_of_name(urls.hostname_of(site.home)) else kind


def has_blank(url: str) -> bool:
    return re.search(data.load("examples")["blank"], unquote(url[:2000]), re.I) is not None
