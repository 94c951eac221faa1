"""Signs in a response that its request did something, and didn't only show a page."""

import re
from collections.abc import Iterator

from linkaudit.core import urls
from linkaudit.core.models import MESSAGE_TYPES, PERMANENT_REDIRECTS, FetchResult
from linkaudit.core.urls.patterns import PARAMETERS, id_values, parameters, parts_of

_NO_CONTENT = (204, 205)
_MESSAGE_BYTES, _WORD_BYTES = 100, 20


def is_temporary(url: str, end: str, result: FetchResult) -> bool:
    """True for a temporary redirect to another page, and false for one that only adds a slash or a host's name."""
    is_same = urls.is_same_path(url, end) and url.partition("?")[2] == end.partition("?")[2]
    return result.status not in PERMANENT_REDIRECTS and not is_same


def pages_shown_by(url: str, end: str, source: str) -> Iterator[str]:
    """For a redirect from `url` to `end`, which may have more parameters than the page, for its message."""
    if "?" not in url and end.startswith(f"{url.rstrip('/')}/"):  # as from a book to its first chapter
        return
    yield end
    if "?" in source and urls.is_same_path(source, end) and set(parameters(source)) <= set(parameters(end)):
        yield source
    address, pairs = urls.without_query(end), [pair for _, pair in parameters(end)]
    for index in range(len(pairs) if len(pairs) > 1 else 0):
        yield f"{address}?{'&'.join(pairs[:index] + pairs[index + 1 :])}"
    if not urls.is_same_path(url, end):  # or one script serves all pages
        yield address


def names_a_record(url: str) -> bool:
    """A 0 or a 1, as in `debug=1`, is more often a switch than an id."""
    parts = (part for part in parts_of(url) if part.has_id)
    return any(not part.name or part.value not in ("0", "1") or part.name.lower().endswith("id") for part in parts)


def is_permalink(url: str, end: str, source: str) -> bool:
    """As /goto?post=5, which leads to #p5 on the page that has the post, or /?p=5, which leads to the post's name."""
    parts = list(parts_of(url))
    is_bare_id = urls.is_home(url) and len(parts) == 1 and parts[0].name in PARAMETERS["naming"] and parts[0].has_id
    is_short_link = is_bare_id and not (urls.is_home(end) or urls.is_same_path(end, source))
    return is_short_link or not set(id_values(url)).isdisjoint(re.findall(r"\d+", end.partition("#")[2]))


def is_acknowledgement(url: str, result: FetchResult) -> bool:
    """A response that is meant for a script, such as `{"ok": true}`."""
    page, features = result.document, result.features
    is_only_script = page and features and features.scripted and not (features.length or features.title or page.links)
    if result.status in _NO_CONTENT or is_only_script:
        return True
    limit = _MESSAGE_BYTES if result.content_type in MESSAGE_TYPES else _WORD_BYTES if result.is_html else -1
    return result.size is not None and result.size <= limit and not urls.is_download(url)
