"""What no general signal shows about a web application. Each has a file in data/applications."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from linkaudit import data
from linkaudit.core import urls


class Application(NamedTuple):
    """Regexes ignore case. Those for URLs are searched for in the decoded path and query."""

    name: str
    generator: str = ""  # a regex for <meta name=generator>
    header: str = ""  # a regex for a response header, as "name: value"
    link: str = ""  # a regex for the href of one of its stylesheets or scripts
    not_requested: Sequence[str] = ()
    not_read: Sequence[str] = ()
    tools_say_nofollow: bool = False  # to robots, and its content does so only if the start page does too
    duplicates: Sequence[Sequence[str]] = ()  # regexes and replacements, applied in turn, that give the original page
    edit: Sequence[Sequence[str]] = ()  # regexes for a page's whole shortlink or URL, each with its editor's URL
    # These hold on every site, as a site may hide which application it runs.
    unsafe: Sequence[str] = ()
    missing_link: str = ""  # a CSS selector for the links that it marks as leading to no page
    read_only_link: str = ""  # a CSS selector for links that only open a record, though their path ends in a verb
    read_only_ending: str = ""  # that end of the path
    interface: str = ""  # a CSS selector for the elements whose links no editor wrote


@cache
def known() -> list[Application]:
    return [Application(name, **data.load(f"applications/{name}")) for name in data.names_in("applications")]


def recognize(**signs: str) -> list[Application]:
    """`signs` are a page's generator, header and link, with one value on each line."""
    patterns = ((one, getattr(one, name), text) for one in known() for name, text in signs.items() if text)
    return [one for one, pattern, text in patterns if pattern and re.search(pattern, text, re.I | re.M)]


def named(names: str | None) -> list[Application]:
    return [one for one in known() if one.name in (names or "").split()]


def matches(patterns: Sequence[str], url: str) -> bool:
    address = unquote(urls.path_and_query(url)) if patterns else ""
    return any(re.search(pattern, address, re.I) for pattern in patterns)
