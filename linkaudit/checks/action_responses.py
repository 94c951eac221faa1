"""Signs in a response that its request did something, and didn't only show a page."""

from linkaudit.core import urls
from linkaudit.core.models import PERMANENT_REDIRECTS, FetchResult
from linkaudit.core.patterns import parameters

_NO_CONTENT = (204, 205)
_MESSAGE_TYPES = ("application/json", "text/plain")
_MESSAGE_BYTES, _WORD_BYTES = 100, 20


def is_temporary(url: str, end: str, result: FetchResult) -> bool:
    """True for a temporary redirect to another page, and false for one that only adds a slash or a host's name."""
    is_same = urls.is_same_path(url, end) and url.partition("?")[2] == end.partition("?")[2]
    return result.status not in PERMANENT_REDIRECTS and not is_same


def returns(url: str, end: str, source: str, home: str) -> bool:
    """True if `url`, linked from `source`, redirects to that page, to one above itself, or to our Referer."""
    of_source, of_end, own = ({pair for _, pair in parameters(one)} for one in (source, end, url))
    is_same_script = urls.is_same_path(url, end)
    # The action may add a parameter for its message, unless a parameter is all that tells the script's pages apart.
    adds_message = of_source <= of_end and (bool(of_source) or not is_same_script)
    if source and urls.is_same_path(source, end) and (of_end <= of_source or adds_message):
        return True
    if urls.host_of(end) != urls.host_of(url):
        return False
    if is_same_script:
        return of_end < own
    above = urls.path_of(end).rstrip("/")
    return end == home or (urls.path_of(url).startswith(f"{above}/") and bool(above or not of_end))


def is_acknowledgement(url: str, result: FetchResult) -> bool:
    """A response that is meant for a script, such as `{"ok": true}`."""
    if result.status in _NO_CONTENT:
        return True
    limit = _MESSAGE_BYTES if result.content_type in _MESSAGE_TYPES else _WORD_BYTES if result.is_html else -1
    return result.size is not None and result.size <= limit and not urls.is_download(url)


def sets_new_cookie(sent: bytes, set_cookies: list[bytes]) -> bool:
    """As applications do to show a message on the next page."""
    names = {pair.partition(b"=")[0].strip() for pair in sent.split(b";")}
    pairs = (header.partition(b";")[0].partition(b"=") for header in set_cookies)
    return any(name.strip() not in names and value not in (b"", b'""', b"deleted") for name, _, value in pairs)
