"""The targets that an earlier report found broken, and the pages that linked to them."""

from collections import defaultdict

from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.core.models import Verdict
from linkaudit.core.text import text_of
from linkaudit.core.urls.site import bare_host
from linkaudit.parsers.inputs.report import Entry, report_entries
from linkaudit.parsers.inputs.tables import read_bytes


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
