"""The text of an alert."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from linkaudit.core.text import advice, counted, printable, shortened
from linkaudit.core.urls.readable import readable
from linkaudit.reports.formats.base import location_of
from linkaudit.results.policy.news import NewLink

_MOST_LINKS = 50
_LONGEST_URL = 300
_LONGEST_TEXT = 60
_LONGEST_NOTE = 600
# Chat services find mentions and markup even in plain text, and each has its own escapes, or none.
_MARKUP = "<>[]{}*`~|@"
_LOOKALIKES = str.maketrans(_MARKUP, "‹›［］｛｝∗ˋ∼¦＠")
_MARKUP_IN_URL = re.compile(r"[<>\[\]{}*`|\s]|(?<!\w)@|(?<!/)~")
_IPV6_ORIGIN = re.compile(r"https?://\[[\da-f:.]+\]|")
_EMPHASIS = re.compile(r"(?<![^\W_])_(?=.*_(?![^\W_]))")  # only one of a pair, as _index.md is a usual name


def as_text(text: str, length: int = _LONGEST_NOTE) -> str:
    return _EMPHASIS.sub("＿", shortened(printable(text), length).translate(_LOOKALIKES))


def as_url(url: str) -> str:
    """Percent-encoded, so that it still leads to the same place."""
    url = shortened(printable(readable(url)), _LONGEST_URL)
    start = match.end() if (match := _IPV6_ORIGIN.match(url)) else 0
    return url[:start] + _MARKUP_IN_URL.sub(lambda sign: quote(sign[0]).replace("~", "%7E"), url[start:])


def title_of(site: str, links: Sequence[NewLink], has_failed: bool) -> str:
    found = counted(len(links), "new broken link")
    if has_failed:
        return f"The link audit of {as_url(site)} failed" + (f", and found {found}" if links else "")
    return f"{found} on {as_url(site)}" if links else f"An earlier link audit of {as_url(site)} failed"


def body_of(notes: Sequence[str], links: Sequence[NewLink], footer: str, length: int) -> str:
    """As many links as fit into `length` characters, and at least one."""
    parts = list(map(as_text, notes))
    listed = 0
    for entry in map(_entry, links[:_MOST_LINKS]):
        if listed and len("\n\n".join([*parts, entry, _rest(len(links)), footer])) > length:
            break
        parts.append(entry)
        listed += 1
    return "\n\n".join(filter(None, [*parts, _rest(len(links) - listed), footer]))


def _rest(count: int) -> str:
    return f"… and {counted(count, 'more link')}" if count else ""


def _entry(link: NewLink) -> str:
    first = link.first_rows[0]
    lines = [as_url(first.target_url), as_text(first.error or "", _LONGEST_URL)]
    lines += [f"{advice(first.is_guess)} {as_url(first.suggestion)}"] if first.suggestion else []
    for row in link.first_rows:
        where = location_of(row, as_text if row.source_file else as_url)
        is_built = row.source_file and "://" in row.source_url
        where = f"{as_url(row.source_url)} ({where})" if is_built else where.replace(", ", " at ", not row.source_file)
        lines.append(f"on {where}" + (f': "{as_text(row.link_text, _LONGEST_TEXT)}"' if row.link_text else ""))
    if link.pages > len(link.first_rows):
        lines.append(f"and {counted(link.pages - len(link.first_rows), 'more page')}")
    return "\n  ".join(lines)
