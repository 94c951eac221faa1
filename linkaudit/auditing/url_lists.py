"""The addresses in a file that `urls` names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.flags import LinkKind
from linkaudit.core.limits import INPUT_BYTES
from linkaudit.core.models import Link, Verdict
from linkaudit.core.packed_links import PackedLinks
from linkaudit.core.text import lines_in, text_of
from linkaudit.core.urls.site import Site, bare_host
from linkaudit.parsers.inputs.report import Entry, hosts_of_report, report_entries, web_url
from linkaudit.parsers.inputs.tables import DELIMITERS, checked_url, column_name, read_bytes, records
from linkaudit.parsers.sitemap import read_sitemap, unzipped
from linkaudit.store import Database, Store
from linkaudit.suggest.hrefs import with_its_scheme

ELEMENT = "list"
_SQLITE = b"SQLite format 3\0"
_SAMPLE = 200  # records that decide the layout of a table
_URL_HEADING = re.compile(
    r"(?:old_|full_|top_|landing_)?(?:page_?)?(?:urls?|address|paths?|location|loc|pages?)(?:_.*)?"
)
_FIGURE = re.compile(r"[\d.,:%$€£-]*")
_NOT_THE_PAGE = re.compile(r"title|referr|views|count|new|redirect")


def read_url_list(name: str) -> Sequence[Link]:
    """Each has the address as written, but for a missing scheme, and its line."""
    if _is_database(name):
        links = PackedLinks.of(_from_database(name))
    else:
        data = unzipped(read_bytes(name), INPUT_BYTES)
        if data is None or len(data) > INPUT_BYTES:
            raise UsageError(f"{name} is damaged, or larger than {INPUT_BYTES >> 20} MiB once unpacked")
        links = PackedLinks.of(_from_text(text_of(data), data, name))
    if not links:
        raise UsageError(f"invalid urls: {name} holds no URL or path")
    return links


def _is_database(name: str) -> bool:
    with using(name):
        if not Path(name).is_file():  # a pipe can be read only once
            return False
        with Path(name).open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE


def _from_database(name: str) -> list[Link]:
    """What worked on the site in its last audit."""
    with Database(name, must_exist=True, exclusive=False) as database:
        record = database.last_audit()
        store, site = Store(database, record.id), Site(record.site, record.options["subdomains"])
        failed = store.results.urls_that_failed()
        working = (url for url in store.targets.answering() if url in site)
        return [Link(url, LinkKind.ENTRY, ELEMENT) for url in map(site.display, working) if url not in failed]


def _from_text(text: str, data: bytes, name: str) -> Iterable[Link]:
    if text.lstrip().startswith("<"):
        sitemap = read_sitemap(data)
        if sitemap is None:
            raise UsageError(f"invalid urls: {name} is markup, but not a sitemap")
        return (Link(checked_url(href, name, line), kind, ELEMENT, line) for href, kind, _, line, _ in sitemap.links)
    if (entries := report_entries(text, name)) is not None:
        return _from_report(entries)
    if text.lstrip().startswith(("[", "{")):
        raise UsageError(f"invalid urls: {name} is JSON, but not a report of ours")
    cells = ((line, with_its_scheme(cell) or cell) for line, cell in _from_table(text, name))
    return (Link(checked_url(cell, name, line), LinkKind.ENTRY, ELEMENT, line) for line, cell in cells)


def _from_report(entries: list[Entry]) -> Iterator[Link]:
    """The site's pages, and those of its targets that worked."""
    own_hosts = hosts_of_report(entries)
    seen = set()
    for entry in entries:
        worked = entry.verdict in (Verdict.OK, Verdict.WARNING)
        for address in map(urls.without_fragment, (entry.source_url, entry.target_url if worked else "")):
            url = web_url(address)
            if (address.startswith("/") or (url and bare_host(url) in own_hosts)) and address not in seen:
                seen.add(address)
                yield Link(address, LinkKind.ENTRY, ELEMENT, entry.line)


def _is_address(cell: str) -> bool:
    return cell.lower().startswith(("/", *urls.WEB)) or (with_its_scheme(cell) or "").startswith("http")


def _from_table(text: str, name: str) -> Iterator[tuple[int, str]]:
    """A plain list is a table of one column, whose addresses may hold any delimiter."""
    for delimiter in sorted(DELIMITERS, key=lambda delimiter: -_width(text, delimiter, name)):
        sample = list(islice(records(text, delimiter, name), _SAMPLE))
        if column := _url_column(sample, name, delimiter):
            table = records(text, delimiter, name)
            cells = (
                (line, row[column - 1]) for line, row in table if len(row) >= column and not row[0].startswith("#")
            )
            return ((line, cell) for line, cell in cells if _may_be_address(cell))
    return _from_list(text, name)


def _width(text: str, delimiter: str, name: str) -> int:
    widths = Counter(len(row) for _, row in islice(records(text, delimiter, name), _SAMPLE))
    return widths.most_common(1)[0][0] if widths else 0


def _url_column(sample: list[tuple[int, list[str]]], name: str, delimiter: str) -> int | None:
    """Counted from 1; None if the sample is no table."""
    rows = [row for _, row in sample if not row[0].startswith("#")]
    first = next((index for index, row in enumerate(rows) if any(map(_is_address, row))), None)
    if first is None:
        return None
    body = [row for row in rows[first:] if any(map(_is_address, row))]
    header = next(
        (row for row in reversed(rows[:first]) if len(row) == len(body[0]) and not any(map(str.isdigit, row))), None
    )
    if not (
        len(header) > 1 if header else all(_is_a_record(row) or (delimiter == "\t" and len(row) > 1) for row in body)
    ):
        return None
    counts = Counter(index for row in body for index, cell in enumerate(row) if _is_address(cell))
    columns = sorted(counts)
    if len(columns) > 1 and header:
        names = {index: column_name(header[index]) for index in columns if index < len(header)}
        columns = [
            index
            for index, heading in names.items()
            if _URL_HEADING.fullmatch(heading) and not _NOT_THE_PAGE.search(heading)
        ] or columns
    if len(columns) > 1:
        listed = " and ".join(
            repr(header[index]) if header and index < len(header) else str(index + 1) for index in columns
        )
        raise UsageError(f"invalid urls: in {name}, the columns {listed} hold addresses; head the one to use 'URL'")
    return columns[0] + 1


def _is_a_record(cells: list[str]) -> bool:
    """With no header to go by, `/a,12` is an address and a count, and `/a?x=1,2` or `/a;v=1` is one address."""
    if len(cells) == 1 or not _is_address(cells[0]):
        return len(cells) > 1
    return "?" not in cells[0] and all(
        " " in cell or _is_address(cell) or _FIGURE.fullmatch(cell) for cell in cells[1:]
    )


def _may_be_address(cell: str) -> bool:
    return _is_address(cell) or (
        " " not in cell and re.search(r"\w/|\.[a-z]\w*$", cell, re.I) is not None and cell.lower() != "n/a"
    )


def _from_list(text: str, name: str) -> Iterator[tuple[int, str]]:
    has_begun = False
    for line, written in enumerate(lines_in(text), 1):
        cell = re.split(r"\s+#", written)[0].strip().strip("\"'<>\u200b")
        if not cell or cell.startswith("#") or cell.lower().startswith("sep=") or not cell.strip(",;"):
            continue
        if _may_be_address(cell):
            has_begun = True
            yield line, cell
        elif has_begun and not re.match(r"(?:grand )?total\b|\(.*\)$", cell, re.I):
            raise UsageError(f"{name}, line {line}: {cell[:60]!r} is not a URL or a path; start a path with /")
