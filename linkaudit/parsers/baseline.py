"""The targets that an earlier report found broken."""

from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.core.models import Verdict
from linkaudit.core.site import bare_host
from linkaudit.parsers.report import Entry, report_entries
from linkaudit.parsers.tables import read_bytes, text_of


def web_url(text: str) -> str | None:
    return urls.resolve(text, "about:blank") if text.lower().startswith(urls.WEB) else None


def hosts_of_report(entries: list[Entry]) -> set[str]:
    """The audited site is where the report's links stand."""
    sources = map(web_url, {entry.target_url if entry.is_listed_path else entry.source_url for entry in entries})
    return {bare_host(url) for url in sources if url}


def read_baseline(name: str) -> frozenset[str]:
    """Each target as its URL. The audited site's own also stand as paths, so that staging's serve for production."""
    text = text_of(read_bytes(name))
    if not text.strip() and not name.lower().endswith((".jsonl", ".jl")):  # only JSON Lines has nothing around no rows
        raise UsageError(f"invalid baseline: {name} is empty")
    entries = report_entries(text, name) if text.strip() else []
    if entries is None:
        raise UsageError(f"invalid baseline: {name} is not a JSON or CSV report of ours: it has no target_url")
    own_hosts = hosts_of_report(entries)
    known = set()
    for entry in entries:
        if entry.verdict == Verdict.BROKEN:
            url = web_url(entry.target_url)
            known.add(url or entry.target_url)
            if url and bare_host(url) in own_hosts:
                known.add(urls.path_and_query(url))
    return frozenset(known)
