"""Reading back a report of ours, as a baseline or a list of URLs: JSON, JSON Lines or CSV."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.text import text_of
from linkaudit.core.urls.site import bare_host
from linkaudit.parsers.inputs.tables import DELIMITERS, checked_url, column_name, read_bytes, records

_HEADER_WITHIN = 30  # records; a spreadsheet may have gained a title
_JSON_VALUE = re.compile(r"[^\[\], \t\r\n]")  # its first character
_FORMULA_GUARD = re.compile(r"(?:^|(?<=;))'(?=[=+@-])")  # our CSV has it


class Entry(NamedTuple):
    line: int
    source_url: str
    target_url: str
    verdict: Verdict
    is_listed_path: bool  # a path in a `urls` file, which is on the site whatever else the report shows


def report_entries(text: str, name: str) -> list[Entry] | None:
    """None if the text is no report of ours."""
    rows = _json_rows(text, name) if text.lstrip().startswith(("[", "{")) else _csv_rows(text, name)
    if rows is None:
        return None
    entries = []
    for line, row in rows:
        source, target, verdict = (str(row.get(key) or "").strip() for key in ("source_url", "target_url", "verdict"))
        target = _FORMULA_GUARD.sub("", target)
        if not target or column_name(target) == "target_url":
            continue
        if "verdict" in row and verdict.lower() not in set(Verdict):
            raise UsageError(f"{name}, line {line}: {verdict!r} is not a verdict")
        is_listed_path = row.get("element") == "list" and "//" not in str(row.get("href"))
        if row.get("reason") != Reason.INVALID_URL:  # which may have held a control character
            checked_url(target, name, line)
        entries.append(Entry(line, source, target, Verdict(verdict.lower() or "broken"), is_listed_path))
    return entries


def _json_rows(text: str, name: str) -> list[tuple[int, dict[str, Any]]] | None:
    """The members of an array, or the lines of JSON Lines, each with its line number."""
    rows, decoder, position, line = [], json.JSONDecoder(), 0, 1
    try:
        if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
            raise json.JSONDecodeError("it is cut short", text, len(text))
        while start := _JSON_VALUE.search(text, position):
            line += text.count("\n", position, start.start())
            value, position = decoder.raw_decode(text, start.start())
            row = {column_name(key): field for key, field in value.items()} if isinstance(value, dict) else {}
            if "target_url" not in row:
                return None
            rows.append((line, row))
            line += text.count("\n", start.start(), position)
    except json.JSONDecodeError as error:
        raise UsageError(f"{name}, line {error.lineno}: not valid JSON ({error.msg})") from None
    return rows


def _csv_rows(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]] | None:
    for delimiter in DELIMITERS:
        table = records(text, delimiter, name)
        for _, cells in islice(table, _HEADER_WITHIN):
            columns = [column_name(cell) for cell in cells]
            if "target_url" in columns:
                return ((line, dict(zip(columns, cells, strict=False))) for line, cells in table)
    return None


def web_url(text: str) -> str | None:
    return urls.resolve(text, "about:blank") if text.lower().startswith(urls.WEB) else None


def hosts_of_report(entries: list[Entry]) -> set[str]:
    """The audited site is where the report's links stand."""
    sources = map(web_url, {entry.target_url if entry.is_listed_path else entry.source_url for entry in entries})
    return {bare_host(url) for url in sources if url}


def page_key(source_url: str) -> str:
    """A page's path, which is the same on staging and in production."""
    url = web_url(source_url)
    return urls.path_and_query(url) if url else source_url


def read_baseline(name: str) -> dict[str, set[str]]:
    """The `page_key` of each page, by target URL. The audited site's own targets also stand as paths."""
    text = text_of(read_bytes(name))
    if not text.strip() and not name.lower().endswith((".jsonl", ".jl")):  # only JSON Lines has nothing around no rows
        raise UsageError(f"invalid baseline: {name} is empty")
    entries = report_entries(text, name) if text.strip() else []
    if entries is None:
        raise UsageError(f"invalid baseline: {name} is not a JSON or CSV report of ours: it has no target_url")
    own_hosts = hosts_of_report(entries)
    known: defaultdict[str, set[str]] = defaultdict(set)
    for entry in entries:
        if entry.verdict == Verdict.BROKEN:
            url, pages = web_url(entry.target_url), [page_key(entry.source_url)] if entry.source_url else []
            known[url or entry.target_url].update(pages)
            if url and bare_host(url) in own_hosts:
                known[urls.path_and_query(url)].update(pages)
    return dict(known)
