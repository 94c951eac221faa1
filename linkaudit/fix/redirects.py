"""Which permanent redirects may replace the address that an author wrote."""

import re

from linkaudit import data
from linkaudit.core import urls

_KEPT = data.load("sources")["redirects"]
_DOI = re.compile(r"/10\.\d{4,9}(?:/|%2f)", re.I)
_SHORT_CODE = re.compile(r"(?:/\w{1,2})?/(?=.*[\dA-Z])[a-zA-Z\d]{3,12}")


def may_replace(url: str, new_url: str) -> bool:
    """False for an address that is meant to redirect, and for a new one that is worse."""
    host, path = urls.hostname_of(url), urls.path_of(url)
    words = set(re.findall("[a-z]+", url.lower()))
    is_kept = any(f".{host}".endswith(f".{kept}") for kept in _KEPT["hosts"]) or not words.isdisjoint(_KEPT["words"])
    is_short_link = _SHORT_CODE.fullmatch(path) and urls.host_of(url) != urls.host_of(new_url) and path not in new_url
    is_page_gone = urls.points_home(urls.without_fragment(new_url)) and not urls.is_home(url)
    loses_tls = url.startswith("https:") and not new_url.startswith("https:")
    return not (is_kept or _DOI.search(url) or is_short_link or is_page_gone or loses_tls)
