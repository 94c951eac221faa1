"""What an audit did not check, and why, as the parts of one line."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from linkaudit import data
from linkaudit.checks.context import AuditContext
from linkaudit.core import urls
from linkaudit.core.models import Reason, Verdict
from linkaudit.core.text import counted
from linkaudit.core.urls.readable import brief
from linkaudit.local.repository import Repository
from linkaudit.results.scan import Scan
from linkaudit.results.summary.model import Summary

_PATTERNS_NAMED = 3
_WHY: dict[str, str] = data.load("summary")["not_checked"]
_UNCHECKED_WARNINGS = (Reason.LOCAL_ADDRESS, Reason.TRAP, Reason.UNREADABLE)
_LIMITS = ("max_pages", "max_depth", "include")


def not_checked(context: AuditContext, scan: Scan, summary: Summary) -> Iterator[str]:
    """What went wrong comes first, and what the user asked to skip comes last."""
    if scan.failed_pages:
        yield f"{_pages(len(scan.failed_pages), min(scan.failed_pages))} (could not be read)"
    yield from _unverified(context, scan)
    if shells := [url for url in context.store.documents.shells() if url in context.site]:
        yield f"{_pages(len(shells), context.site.display(min(shells)))} (empty without a script)"
    yield from (counted(count, f"{suffix} file") for suffix, count in _unread_files(context).most_common())
    named = summary.not_content_patterns[:_PATTERNS_NAMED]
    for pattern in named:
        yield f"{counted(pattern.urls, 'page')} like {brief(pattern.label)} (not content)"
    if rest := scan.patterns.total() - sum(pattern.urls for pattern in named):
        yield f"{counted(rest, 'more page')} (not content)"
    count, example = scan.left_unread()
    if count:
        limits = [f"--{name.replace('_', '-')}" for name in _LIMITS if getattr(context.options, name) not in (None, [])]
        yield f"the links on {_pages(count, example)} ({', '.join(limits) or 'not read'})"
    warnings = {reason: n for reason, n in summary.reasons[Verdict.WARNING].items() if reason in _UNCHECKED_WARNINGS}
    for reason, count in (warnings | summary.reasons[Verdict.SKIPPED]).items():
        if reason != Reason.NOT_CONTENT:
            yield f"{counted(count, 'link')} ({_why(reason)})"


def _why(reason: str) -> str:
    return _WHY.get(reason) or reason.replace("_", " ")


def _pages(count: int, example: str) -> str:
    return f"{count:,} pages such as {brief(example)}" if count > 1 else brief(example)


def _unverified(context: AuditContext, scan: Scan) -> Iterator[str]:
    site, hosts = context.site, defaultdict[str, Counter[str]](Counter)
    for total in context.store.results.totals(Verdict.UNVERIFIED):
        if (end := total.final_url or total.target) not in scan.failed_pages:
            url = site.from_display(total.target if total.reason == Reason.LOGIN else end)
            hosts[total.reason]["the site" if site.owns(url) or "://" not in url else urls.host_of(url)] += 1
    for reason, counts in sorted(hosts.items(), key=lambda entry: -entry[1].total()):
        others = f" and {counted(len(counts) - 1, 'other host')}" * (len(counts) > 1)
        yield f"{counted(counts.total(), 'link')} on {brief(counts.most_common(1)[0][0])}{others} ({_why(reason)})"


def _unread_files(context: AuditContext) -> Counter[str]:
    """By suffix, the files of a folder that are in a text format with links."""
    folder, store, suffixes = context.folder, context.store, tuple(data.load("markdown")["other_formats"])
    if folder is None:
        return Counter()
    excluded = context.options.exclude_path
    tree = folder if isinstance(folder, Repository) else Repository(folder.root, folder.home, excluded)
    inputs = [path for path in folder.inputs if path.is_dir() and not folder.is_excluded(path)]
    files = set(chain(map(Path, folder.unread_markdown()), *(tree.files_ending(path, suffixes) for path in inputs)))
    pages = ((file, store.targets.find(folder.url_of(file))) for file in sorted(files))
    return Counter(file.suffix.lower() for file, page in pages if not (page and store.documents.has_links(page.id)))
