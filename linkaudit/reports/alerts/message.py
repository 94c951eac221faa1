"""The text of an alert."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from urllib.parse import quote

from linkaudit.core.text import advice, counted, printable, shortened
from linkaudit.core.urls.readable import readable
from linkaudit.reports.formats.base import location_of
from linkaudit.results.policy.news import NewLink

_MOST_LINKS = 1000
_PAGES_SHOWN = 3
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


def body_of(notes: list[str], links: Sequence[NewLink], footer: str, fits: Callable[[str], bool]) -> tuple[str, int]:
    """With as many links as fit, and at least one; and their number."""
    entries = list(map(_entry, links[:_MOST_LINKS]))

    def body(count: int) -> str:
        rest = f"… and {counted(len(links) - count, 'more link')}, to follow" if count < len(links) else ""
        return "\n\n".join(filter(None, [*map(as_text, notes), *entries[:count], rest, footer]))

    count = bisect_left(range(len(entries)), True, lo=bool(entries), key=lambda last: not fits(body(last + 1)))
    return body(count), count


def _entry(link: NewLink) -> str:
    first = link.rows[0]
    note = f" ({link.history_note})" if link.history_note else ""
    lines = [as_url(first.target_url), as_text(first.error or "", _LONGEST_URL) + note]
    lines += [f"{advice(first.is_guess)} {as_url(first.suggestion)}"] if first.suggestion else []
    shown = link.rows[: 1 if link.is_in_template else _PAGES_SHOWN]
    for row in shown:
        title = f"“{as_text(row.source_title, _LONGEST_TEXT)}”" if row.source_title else None
        page = as_url(row.source_url) if "://" in row.source_url or not row.source_file else None
        file = as_text(location_of(row)) if row.source_file else None
        lines.append(" ".join(filter(None, ["on", title, page, file])) if row.source_url else "the start")
        if row is first or row.link_text != first.link_text:
            lines += [f'  link: "{as_text(row.link_text, _LONGEST_TEXT)}"'] if row.link_text else []
            lines += [f'  in: "{as_text(row.context, _LONGEST_URL)}"'] if row.context else []
        lines += [f"  edit: {as_url(row.edit_url)}"] if row.edit_url and not link.is_in_template else []
    if more := len(link.rows) - len(shown):
        lines.append(f"and {counted(more, 'more page')}" + ", so it is probably in a template" * link.is_in_template)
    return "\n  ".join(lines)
