"""The addresses in a file that `urls` names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from linkaudit import data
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
_FIGURE = re.compile(r"[\d.,:%$€£-]*")
_RELATIVE_PATH = re.compile(r"\w/|\.[a-z]\w*$", re.I)


def read_url_list(name: str) -> Sequence[Link]:
    """Each has the address as written, but for a missing scheme, and its line."""
    links = PackedLinks.of(_from_database(name) if _is_database(name) else _from_file(name))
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


def _from_file(name: str) -> Iterable[Link]:
    content = unzipped(read_bytes(name), INPUT_BYTES)
    if content is None or len(content) > INPUT_BYTES:
        raise UsageError(f"{name} is damaged, or larger than {INPUT_BYTES >> 20} MiB once unpacked")
    text = text_of(content)
    if text.lstrip().startswith("<"):
        sitemap = read_sitemap(content)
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
    samples = {one: [row for _, row in islice(records(text, one, name), _SAMPLE)] for one in DELIMITERS}
    for delimiter in sorted(samples, key=lambda one: -_usual_width(samples[one])):
        if (column := _url_column(samples[delimiter], name, delimiter)) is not None:
            rows = ((line, row) for line, row in records(text, delimiter, name) if not row[0].startswith("#"))
            return ((line, row[column]) for line, row in rows if column < len(row) and _may_be_address(row[column]))
    return _from_list(text, name)


def _usual_width(sample: list[list[str]]) -> int:
    widths = list(map(len, sample))
    return max(widths, key=widths.count, default=0)


def _url_column(sample: list[list[str]], name: str, delimiter: str) -> int | None:
    """None if the sample is no table."""
    rows = [row for row in sample if not row[0].startswith("#")]
    if not (body := [row for row in rows if any(map(_is_address, row))]):
        return None
    above = reversed(rows[: rows.index(body[0])])
    header = next((row for row in above if len(row) == len(body[0]) and not any(map(str.isdigit, row))), [])
    is_table = len(header) > 1 if header else all(_is_a_record(row, delimiter) for row in body)
    if not is_table:
        return None
    columns = sorted({index for row in body for index, cell in enumerate(row) if _is_address(cell)})
    names = {index: column_name(heading) for index, heading in enumerate(header) if index in columns}
    page, other = (re.compile(data.load("url_lists")["headings"][kind]) for kind in ("page", "other"))
    headed = [index for index, heading in names.items() if page.fullmatch(heading) and not other.search(heading)]
    if len(columns := headed or columns) > 1:
        listed = " and ".join(repr(header[index]) if index in names else str(index + 1) for index in columns)
        raise UsageError(f"invalid urls: in {name}, the columns {listed} hold addresses; head the one to use 'URL'")
    return columns[0]


def _is_a_record(cells: list[str], delimiter: str) -> bool:
    """With no header to go by, `/a,12` is an address and a count, and `/a?x=1,2` or `/a;v=1` is one address."""
    if len(cells) == 1 or delimiter == "\t" or not _is_address(cells[0]):
        return len(cells) > 1
    return "?" not in cells[0] and all(" " in one or _is_address(one) or _FIGURE.fullmatch(one) for one in cells[1:])


def _may_be_address(cell: str) -> bool:
    return _is_address(cell) or (" " not in cell and cell.lower() != "n/a" and bool(_RELATIVE_PATH.search(cell)))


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
